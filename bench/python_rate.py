#!/usr/bin/python3
"""Compares Python's evaluate_many with `darkmatter eval`, on a running deployment. Prints JSON.

Each is timed from its inputs to its outputs, connecting included: the command from a file to
/dev/null, and Python from a list of str to a list of bytes. They take turns, on fresh inputs.

example: PYTHONPATH=build/python bench/python_rate.py --home ~/oprf
"""

import argparse
import json
import secrets
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import darkmatter


def one_round(program: Path, home: str, key: str, count: int) -> tuple[float, float]:
    """Evaluations a second, by the command and by Python."""
    prefix = secrets.token_hex(4)
    inputs = [f"{prefix}{i:08}" for i in range(count)]
    with tempfile.NamedTemporaryFile("w") as file:
        print("\n".join(inputs), file=file, flush=True)
        command = [str(program), "--home", home, "eval", "--key", key, file.name]
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        middle = time.perf_counter()
        with darkmatter.Client(home) as client:
            outputs = client.evaluate_many(inputs, key=key)
        end = time.perf_counter()
    last = subprocess.check_output(command[:-1], input=inputs[-1], text=True).strip()
    if len(outputs) != count or outputs[-1].hex() != last:
        raise SystemExit("Python's outputs are not the command's")
    return count / (middle - start), count / (end - middle)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    built = Path(__file__).resolve().parents[1] / "build/bin/darkmatter"
    parser.add_argument("--home", required=True)
    parser.add_argument("--program", type=Path, default=built)
    parser.add_argument("--key", default="bulk")
    parser.add_argument("--count", type=int, default=4_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    flags = parser.parse_args()

    rounds = [
        one_round(flags.program, flags.home, flags.key, flags.count) for _ in range(flags.rounds)
    ]
    medians = {
        "command_per_second": statistics.median(command for command, _ in rounds),
        "python_per_second": statistics.median(python for _, python in rounds),
        "ratio": statistics.median(python / command for command, python in rounds),
    }
    print(json.dumps({"key": flags.key, "count": flags.count} | medians))


if __name__ == "__main__":
    main()
