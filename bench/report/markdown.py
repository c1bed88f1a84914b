"""Numbers and tables as the report prints them."""

import math
from collections.abc import Iterable, Sequence


def number(value: float) -> str:
    """To three significant digits, with commas."""
    if value == 0:
        return "0"
    places = 2 - math.floor(math.log10(abs(float(f"{value:.3g}"))))
    return f"{round(value, places):,.{max(places, 0)}f}"


def _scaled(value: float, units: Sequence[str]) -> str:
    step = 0
    while step + 1 < len(units) and float(f"{value:.3g}") >= 1000 ** (step + 1):
        step += 1
    return f"{number(value / 1000**step)} {units[step]}"


def duration(nanoseconds: float) -> str:
    return _scaled(nanoseconds, ("ns", "µs", "ms", "s"))


def size(count: float) -> str:
    return _scaled(count, ("B", "kB", "MB", "GB"))


def link_speed(bits_per_second: float) -> str:
    return _scaled(bits_per_second, ("bit/s", "kbit/s", "Mbit/s", "Gbit/s"))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column is text, and the others are aligned to the right."""
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
