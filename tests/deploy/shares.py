"""Shares of a known answer's key and input for two parties, and a check of their outputs.

usage: shares.py deal|add FOLDER
"""

import json
import os
import sys
from pathlib import Path

VECTOR = json.loads((Path(__file__).parents[1] / "data/suites.json").read_text())[0]
COUNT = 100


def deal(folder):
    os.umask(0o022)  # the containers are another user
    for party in "12":
        (folder / party).mkdir(parents=True)
    (folder / "id").write_text(VECTOR["key_id"])
    for name, value, count in ("key", VECTOR["K"], 1), ("inputs", VECTOR["x"], COUNT):
        masks = [int.from_bytes(os.urandom(32)) for _ in range(count)]
        for party, offset in ("1", 0), ("2", int(value, 16)):
            (folder / party / name).write_text("".join(f"{mask ^ offset:064x}\n" for mask in masks))


def add(folder):
    y = int.from_bytes(bytes.fromhex(VECTOR["y"]), "little")  # 88 bits of ones, then of twos
    first, second = ((folder / party / "outputs").read_text().split() for party in "12")
    assert len(set(first)) == len(set(second)) == COUNT
    for pair in zip(first, second, strict=True):
        total = [(int(a) + int(b)) % 3 for a, b in zip(*pair, strict=True)]
        assert total == [(y >> i & 1) + 2 * (y >> (88 + i) & 1) for i in range(81)]


if __name__ == "__main__":
    {"deal": deal, "add": add}[sys.argv[1]](Path(sys.argv[2]))
