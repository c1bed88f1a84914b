"""The processes that make the load, and what they cost."""

import json
import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from report.deployment import Deployment
from report.programs import TIMEOUT, output
from report.section import Json


def usage(processes: dict[str, int]) -> Json:
    """By name, each one's CPU time so far and its resident memory now."""
    stats = {
        name: Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        for name, pid in processes.items()
    }
    tick, page = os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE")
    return {
        name: {"cpu_seconds": sum(map(int, stat[11:13])) / tick, "bytes": int(stat[21]) * page}
        for name, stat in stats.items()
    }


def growth(before: Json, after: Json, figure: str, units: float) -> dict[str, float]:
    """By process, for each unit of load between two results of `usage`."""
    return {name: (after[name][figure] - before[name][figure]) / units for name in before}


def new_client(deployment: Deployment) -> Path:
    """The home of a client that has an allowance of its own, and no quota."""
    name = f"load-{secrets.token_hex(4)}"
    output(*deployment.command("client", "add", name, "--all-keys", "--operator"))
    return deployment.home / "clients" / name


def spawn(stack: ExitStack, *command: object, stdin: int, stdout: int) -> subprocess.Popen[bytes]:
    process = subprocess.Popen([str(word) for word in command], stdin=stdin, stdout=stdout)
    stack.enter_context(process)
    stack.callback(process.kill)
    return process


def start_eval(
    stack: ExitStack, deployment: Deployment, key: str, stdin: int
) -> subprocess.Popen[bytes]:
    command = deployment.setup.bin / "darkmatter", "--home", new_client(deployment), "eval"
    return spawn(stack, *command, "--key", key, stdin=stdin, stdout=subprocess.DEVNULL)


@contextmanager
def saturating_job(deployment: Deployment, key: str) -> Iterator[None]:
    with ExitStack() as stack:
        first = secrets.randbelow(10**15)
        lines = spawn(stack, "seq", first, 10**16, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        assert lines.stdout is not None
        job = start_eval(stack, deployment, key, lines.stdout.fileno())
        time.sleep(0.5)
        yield
        if job.poll() is not None:
            raise RuntimeError(f"eval --key {key} exited {job.returncode}")


class Driver(ExitStack):
    """A load_driver as a new client. It is under way once this is made."""

    def __init__(self, deployment: Deployment, mode: str, number: int) -> None:
        super().__init__()
        command = deployment.setup.bin / "load_driver", mode, new_client(deployment) / "client"
        self.process = spawn(self, *command, number, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdout is not None
        if self.process.stdout.readline() != b"ready\n":
            self.close()
            raise RuntimeError(f"load_driver {mode} did not start")

    def finish(self) -> Json:
        """How many requests were answered, exhausted and failed, and the answers' times."""
        tally = json.loads(self.process.communicate(timeout=TIMEOUT)[0])
        times = sorted(tally.pop("milliseconds"))
        if not times:
            raise RuntimeError(f"load_driver had no answer: {tally}")
        ranks = {f"p{percent}_ms": times[len(times) * percent // 100] for percent in (50, 99)}
        return tally | ranks | {"answered": len(times)}
