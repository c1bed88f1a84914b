"""The example program: the weak PRF on shares, between two processes and the real dealer."""

import json
import os

import pytest
from harness import BIN, ROOT, wait_until

VECTOR = json.loads((ROOT / "tests/data/suites.json").read_text())[0]


def split(value):
    mask = os.urandom(32)
    return mask.hex(), bytes(a ^ b for a, b in zip(bytes.fromhex(value), mask, strict=True)).hex()


def trits(y):
    ones, twos = (int.from_bytes(bytes.fromhex(half), "little") for half in (y[:22], y[22:]))
    return [(ones >> i & 1) + 2 * (twos >> i & 1) for i in range(81)]


@pytest.fixture
def play(deploy):
    """Runs both parties, each with only its own folders, and returns how they ended."""
    deployment = deploy("--servers", 2)
    deployment.dealer.start()

    def both(first_flags, second_flags):
        program = BIN / "darkmatter-two-party"
        home = deployment.copy("server-2").home
        second = deployment.adopt([program, "--home", home, "--index", 2, *second_flags]).launch()
        wait_until(lambda: "listening" in second.log or not second.running)
        first = deployment.copy("server", "client").run(
            "--index", 1, *first_flags, program=program, code=None
        )
        second.wait()
        return first, second

    return both


def share_files(folder, counts):
    keys, inputs = split(VECTOR["K"]), [split(VECTOR["x"]) for _ in range(max(counts))]
    for party, count in enumerate(counts):
        key, lines = folder / f"k{party}", folder / f"x{party}"
        key.write_text(keys[party])
        lines.write_text("".join(pair[party] + "\n" for pair in inputs[:count]))
        yield ["--id", VECTOR["key_id"], "--key", key, "--inputs", lines]


def test_the_shares_add_up_to_the_known_answer(play, tmp_path):
    first, second = play(*share_files(tmp_path, [5000, 5000]))
    assert (first.returncode, second.process.returncode) == (0, 0), first.stderr
    ours, theirs = first.stdout.split(), second.output.split()
    assert len(set(ours)) == len(set(theirs)) == 5000
    sums = {
        tuple((int(a) + int(b)) % 3 for a, b in zip(*pair, strict=True))
        for pair in zip(ours, theirs, strict=True)
    }
    assert sums == {tuple(trits(VECTOR["y"]))}


@pytest.mark.parametrize("counts", [[3, 2], [2, 3]])
def test_different_numbers_of_inputs_are_an_error_for_both(play, tmp_path, counts):
    first, second = play(*share_files(tmp_path, counts))
    assert (first.returncode, second.process.returncode) == (3, 2)
    assert "different numbers of inputs" in first.stderr


def test_parties_that_disagree_on_the_matrix_print_nothing(play, tmp_path):
    ours, theirs = share_files(tmp_path, [1, 1])
    first, second = play(ours, [*theirs, "--id", "01" * 8])
    assert (first.returncode, first.stdout, second.output) == (3, "", "")


def test_random_shares_give_a_rate(play):
    first, _ = play(["--random", 10000], ["--random", 10000])
    assert json.loads(first.stdout)["evaluations"] == 10000
