"""`darkmatter password wrap`, as bench/wrap_rate.py measures it."""

import json
import sys
from pathlib import Path

from ..deployment import running
from ..markdown import number, table
from ..programs import output
from ..section import ROOT, Json, Section, Setup


def measure(setup: Setup) -> Json:
    with running(setup) as deployment:
        flags = ["--home", deployment.home, "--program", setup.bin / "darkmatter"]
        flags += ["--rows", setup.size(10_000, 100)]
        return json.loads(output(sys.executable, ROOT / "bench/wrap_rate.py", *flags))


def render(data: Json, _: Path) -> list[str]:
    figures = [number(data["rows_per_second"]), number(data["minutes_per_million"])]
    return [
        """`password wrap` on bcrypt hashes, under the `passwords` key. Each row has its own tweak,
        a proof, and an RFC 9497 evaluation.""",
        table(["Rows", "A second", "Minutes for a million"], [[f"{data['rows']:,}", *figures]]),
    ]


SECTION = Section("password-wrap", "Wrapping a password table", measure, render)
