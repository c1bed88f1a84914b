"""The hardware and software of the run."""

import os
import platform
import re
import time
from pathlib import Path

from ..markdown import size
from ..programs import output
from ..section import Json, Section, Setup


def processor() -> str:
    facts: dict[str, str] = dict(
        re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.M)
    )
    name = facts.get("model name", platform.machine())
    if "cpu family" in facts:
        name += f" (family {facts['cpu family']}, model {facts['model']})"
    return name + (", virtual" if "hypervisor" in facts.get("flags", "") else "")


def measure(setup: Setup) -> Json:
    libraries = ("libsodium", "libcrypto", "libhwy", "grpc++")
    return {
        "Processor": processor(),
        "Cores": len(os.sched_getaffinity(0)),
        "Memory": size(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")),
        "System": platform.freedesktop_os_release()["PRETTY_NAME"],
        "Compiler": output("c++", "--version").splitlines()[0],
        "Libraries": ", ".join(
            f"{name} {output('pkg-config', '--modversion', name).strip()}" for name in libraries
        ),
        "Program": output(setup.bin / "darkmatter", "--version").strip(),
        "Date": time.strftime("%Y-%m-%d"),
    }


def render(data: Json, _: Path) -> list[str]:
    commands = {
        "scripts/bench": "everything, in a few minutes; the data stays in build/bench-results/",
        "scripts/bench --only jobs latency": "some sections again, keeping the others' data",
        "scripts/bench --quick": "a smoke test that leaves this page alone",
        "build/bin/oprf_bench --benchmark_filter=wprf": "any of the micro-benchmarks",
        "darkmatter bench": "your own deployment",
    }
    width = max(map(len, commands))
    return [
        "\n".join(["| | |", "|---|---|", *(f"| {name} | {fact} |" for name, fact in data.items())]),
        """A micro-benchmark's figure is the median of three repetitions, in a random order. On a
        shared or virtual machine, times change more from run to run than ratios do.""",
        "\n".join(f"    {command:{width}}  # {what}" for command, what in commands.items()),
    ]


SECTION = Section("machine", "Machine and commands", measure, render)
