#!/usr/bin/python3
"""Times `darkmatter password wrap` on fresh bcrypt hashes, on a running deployment. Prints JSON.

The hashes are random text of the right form, since wrapping never runs bcrypt. The time includes
connecting, and the peak memory is the command's.

example: bench/wrap_rate.py --home ~/oprf
"""

import argparse
import base64
import json
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", required=True)
    parser.add_argument("--program", default=Path(__file__).parents[1] / "build/bin/darkmatter")
    parser.add_argument("--rows", type=int, default=20_000)
    flags = parser.parse_args()

    with tempfile.TemporaryFile() as hashes, tempfile.TemporaryFile() as records:
        for _ in range(flags.rows):
            hashes.write(b"$2b$12$" + base64.b64encode(os.urandom(42), b"./")[:53] + b"\n")
        hashes.seek(0)
        command = [flags.program, "--home", flags.home, "password", "wrap"]
        start = time.perf_counter()
        subprocess.run(command, stdin=hashes, stdout=records, check=True)
        seconds = time.perf_counter() - start
        records.seek(0)
        if sum(line.startswith(b"$darkmatter$") for line in records) != flags.rows:
            raise SystemExit("some rows were not wrapped")

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    figures = {
        "rows": flags.rows,
        "rows_per_second": flags.rows / seconds,
        "minutes_per_million": seconds / flags.rows * 1e6 / 60,
        "client_cpu_seconds": usage.ru_utime + usage.ru_stime,
        "client_peak_mib": usage.ru_maxrss / 1024,
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
