"""Runs the one-seed known answers through `eval --local`. The arguments are the command to test."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

VECTORS = json.loads((Path(__file__).parents[1] / "data/suites.json").read_text())


def main():
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments, input=""):
            command = [*sys.argv[1:], "--home", f"{folder}/home", *arguments]
            return subprocess.check_output(command, input=input, text=True, timeout=120)

        run("init")
        vectors = [vector for vector in VECTORS if len(vector["seeds"]) == 1]
        keys = {vector["key_id"]: vector for vector in vectors}
        for key_id, vector in keys.items():
            seed = Path(folder, key_id)
            seed.write_text(vector["seeds"][0])
            run("key", "new", f"k{key_id}", "--suite", vector["suite"], "--seed-file", seed)
        for vector in vectors:
            flags = ["--key", f"k{vector['key_id']}", "--hex"]
            flags += ["--tweak-hex", vector["tweak"]] if vector["tweak"] else []
            output = run("eval", "--local", *flags, input=vector["input"] + "\n")
            assert output == vector["output"] + "\n", vector
        assert len(vectors) == 16
        print(f"eval --local gave all {len(vectors)} known answers")


if __name__ == "__main__":
    main()
