"""`darkmatter set build`, as scripts/bench-sets measures it."""

import json
import sys
from pathlib import Path

from ..markdown import duration, number, size, table
from ..programs import output
from ..section import ROOT, Json, Section, Setup


def measure(setup: Setup) -> Json:
    flags = ["--bin", setup.bin, "--members", setup.size(10_000_000, 10_000)]
    return json.loads(output(sys.executable, ROOT / "scripts/bench-sets", *flags))


def render(data: Json, _: Path) -> list[str]:
    row = [f"{data['members']:,}", duration(1e9 * data["build_seconds"])]
    row += [size(data["peak_memory_bytes"]), number(data["bytes_per_member"])]
    return [
        "`set build`, from a file of members to the published set.",
        table(["Members", "Time", "Peak memory", "Bytes a member"], [row]),
    ]


SECTION = Section("sets", "Building a set", measure, render)
