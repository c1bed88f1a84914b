"""Python's evaluate_many, as bench/python_rate.py measures it."""

import json
import os
import sys
from pathlib import Path

from ..deployment import running
from ..markdown import number, table
from ..programs import output
from ..section import ROOT, Json, Section, Setup


def measure(setup: Setup) -> Json:
    env = os.environ | {"PYTHONPATH": str(setup.bin.parent / "python")}
    with running(setup) as deployment:
        flags = ["--home", deployment.home, "--program", setup.bin / "darkmatter"]
        flags += ["--count", setup.size(2_000_000, 10_000), "--rounds", setup.size(3, 1)]
        return json.loads(output(sys.executable, ROOT / "bench/python_rate.py", *flags, env=env))


def render(data: Json, _: Path) -> list[str]:
    row = [number(data["python_per_second"]), number(data["command_per_second"])]
    return [
        "`evaluate_many` under the `bulk` key, from a list of `str` to a list of `bytes`.",
        table(
            ["Inputs", "A second", "`eval`, a second", "Ratio"],
            [[f"{data['count']:,}", *row, number(data["ratio"])]],
        ),
    ]


SECTION = Section("python", "From Python", measure, render)
