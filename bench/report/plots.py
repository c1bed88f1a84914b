"""Line plots on logarithmic axes, as SVG."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path

Points = Sequence[tuple[float, float]]

# Safe for colour blindness. The last line is always DDH's, in grey.
COLOURS = ("#0072b2", "#d55e00", "#555555")


def plot(
    path: Path,
    title: str,
    x_label: str,
    lines: Mapping[str, Points],
    marks: Mapping[str, tuple[float, float]] | None = None,
    x_ticks: Sequence[int] = (),
) -> str:
    """Plots evaluations a second, and gives the Markdown that shows the plot."""
    # By name, since Debian's matplotlib has no type annotations.
    import_module("matplotlib").rcParams.update({"svg.hashsalt": "the same ids each run"})
    ticker = import_module("matplotlib.ticker")
    figure = import_module("matplotlib.figure").Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for (label, points), colour in zip(lines.items(), COLOURS, strict=True):
        axes.loglog(*zip(*points, strict=True), "o-" if x_ticks else "-", color=colour, label=label)
    for text, point in (marks or {}).items():
        axes.plot(*point, "o", color="black")
        axes.annotate(text, point, xytext=(6, -14), textcoords="offset points")
    axes.set(title=title, xlabel=x_label, ylabel="Evaluations a second")
    if x_ticks:
        axes.set_xticks(x_ticks)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axes.minorticks_off()
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
    return f"![{title}]({path.parent.name}/{path.name})"
