"""`darkmatter eval` on a large file, with every process running."""

from pathlib import Path

from ..deployment import running
from ..markdown import duration, number, size, table
from ..section import Json, Section, Setup, Target


def median_job(setup: Setup, key: str, lines: int, *init_flags: str) -> Json:
    """Of three jobs on new daemons, the one with the median ratio to DDH."""
    with running(setup, *init_flags) as deployment:
        jobs = [deployment.job(key, lines) for _ in range(setup.size(3, 1))]
    return sorted(jobs, key=lambda job: job["times_ddh"])[len(jobs) // 2]


def job_tables(jobs: Json) -> list[str]:
    rates = (
        [f"`eval --key {key}`", f"{job['lines']:,}"]
        + [number(job[figure]) for figure in ("per_second", "ddh_per_second", "times_ddh")]
        for key, job in jobs.items()
    )
    costs = (
        [f"`{key}`: {name}", duration(1e9 * used["cpu_seconds"] / job["lines"])]
        + [size(used["peak_bytes"])]
        for key, job in jobs.items()
        for name, used in job["processes"].items()
    )
    return [
        table(["Job", "Lines", "A second", "DDH a second", "Times DDH"], rates),
        table(["Process", "CPU time a line", "Peak memory"], costs),
    ]


def measure(setup: Setup) -> Json:
    return {
        "bulk": median_job(setup, "bulk", setup.size(10_000_000, 100_000)),
        "default": median_job(setup, "default", setup.size(50_000, 1000)),
    }


def render(data: Json, _: Path) -> list[str]:
    return [
        """Client, server and dealer share the machine and speak TLS over loopback. The time is the
        command's, from start to exit. `bulk` trusts its clients and `default` checks their proofs.
        DDH is its client's and server's computation alone, in batches on all cores, with no
        network. Each row is the median of three jobs.""",
        *job_tables(data),
    ]


def targets(data: Json) -> list[Target]:
    peak = max(used["peak_bytes"] for job in data.values() for used in job["processes"].values())
    return [
        Target("`eval --key bulk`, whole processes", data["bulk"]["times_ddh"], 150),
        Target("`eval --key bulk`, rate", data["bulk"]["per_second"], 500_000, "/s"),
        Target(
            "`eval --key default` (checked), whole processes", data["default"]["times_ddh"], 1.5
        ),
        Target("Largest process in those jobs", peak / 1e6, 100, "MB", at_most=True),
    ]


SECTION = Section("jobs", "Whole processes", measure, render, targets)
