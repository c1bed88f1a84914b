"""Runs the programs that do the measuring."""

import json
import statistics
import subprocess
from collections.abc import Mapping
from pathlib import Path

from .section import Json, Setup

TIMEOUT = 600  # seconds


def output(*command: object, env: Mapping[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, timeout=TIMEOUT, env=env)
    if result.returncode != 0:
        raise RuntimeError(f"{Path(words[0]).name} exited {result.returncode}: {result.stderr}")
    return result.stdout


def google_benchmark(setup: Setup, program: str, pattern: str = ".") -> Json:
    """By benchmark, the median of each figure over repetitions that ran in a random order."""
    report = output(
        setup.bin / program,
        f"--benchmark_filter={pattern}",
        f"--benchmark_min_time={setup.size(0.06, 0.001)}",
        f"--benchmark_repetitions={setup.size(3, 1)}",
        "--benchmark_enable_random_interleaving",
        "--benchmark_format=json",
    )
    runs: dict[str, list[Json]] = {}
    for run in sorted(json.loads(report)["benchmarks"], key=lambda run: run["family_index"]):
        if run.get("error_occurred"):
            raise RuntimeError(f"{run['name']}: {run['error_message']}")
        if run["run_type"] == "iteration":
            parts = run["run_name"].split("/")
            name = "/".join(p for p in parts if not p.endswith("_time") and p != "repeats:1")
            nanoseconds = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}[run["time_unit"]]
            clock = "real_time" if "real_time" in parts else "cpu_time"
            run["time_ns"] = float(run[clock] * nanoseconds)
            runs.setdefault(name, []).append(run)
    return {
        name: {
            figure: statistics.median(run[figure] for run in repetitions)
            for figure, value in repetitions[0].items()
            if isinstance(value, float)
        }
        for name, repetitions in runs.items()
    }


def group(benchmarks: Json, prefix: str) -> Json:
    """Those whose names begin with the prefix, without it."""
    return {n.removeprefix(prefix): run for n, run in benchmarks.items() if n.startswith(prefix)}
