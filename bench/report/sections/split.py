"""`darkmatter eval` with the key split between two servers."""

from pathlib import Path

from ..section import Json, Section, Setup, Target
from .jobs import job_tables, median_job


def measure(setup: Setup) -> Json:
    return {"bulk": median_job(setup, "bulk", setup.size(3_000_000, 50_000), "--servers", "2")}


def render(data: Json, _: Path) -> list[str]:
    return [
        "As in [Whole processes](#whole-processes), after `init --servers 2`.",
        *job_tables(data),
    ]


def targets(data: Json) -> list[Target]:
    return [Target("`eval --key bulk` on two servers", data["bulk"]["times_ddh"], 50)]


SECTION = Section("split", "A split key", measure, render, targets)
