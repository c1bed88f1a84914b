"""A client that skips the hash takes a trusted key, and gets nothing from a checked one."""

import os

import numpy as np
import pytest
from harness import fields
from python_layouts import from_bits
from python_proof import Prover, invert
from python_suites import MODULI, Key
from stubs import common
from wire import flipped, refused


def long(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.fixture(scope="module", params=["dm256", "hybrid", long("dm320"), long("dm256-circulant")])
def checked_key(request, service):
    return service.new_key("--suite", request.param)


def key_of(service, name):
    stored = fields(service.home / f"server/keys/{name}.key")
    return Key(stored["suite"], bytes.fromhex(stored["seed"]))


def solve_mod_3(rows):
    """The one solution of linear equations, whose last column is the right-hand side."""
    rows, unknowns = rows.astype(np.int8) % 3, rows.shape[1] - 1
    for i in range(unknowns):
        pivot = i + np.flatnonzero(rows[i:, i])[0]
        rows[[i, pivot]] = rows[[pivot, i]]
        row = rows[i] * rows[i, i] % 3
        rows = (rows - np.outer(rows[:, i], row)) % 3
        rows[i] = row
    return rows[:unknowns, -1]


def steal_key(session):
    """K for the empty tweak, from the outputs y = B·(K·x) for x = 1, X, X², ...

    Each product is the last one rotated, except at the modulus's middle terms, whose bits become
    new unknowns. So every y is 81 linear equations over Z3: four are enough at n = 256.
    """
    f = session.function
    queries = f.n // 81 + 1 + (f.n > 256)
    batch = session.batch([b""], [b""] * queries)
    batch.x = np.eye(queries, f.n, dtype=np.uint8)
    ys = batch.unmask(session.answer(batch))

    taps = list(MODULI[f.suite][1:-1])
    equations = np.zeros((queries, 81, f.n + len(taps) * (queries - 1) + 1), int)
    unknowns = np.arange(f.n)
    for i, y in enumerate(ys):
        equations[i][:, unknowns], equations[i][:, -1] = f.B, y
        unknowns = np.roll(unknowns, 1)
        unknowns[taps] = f.n + len(taps) * i + np.arange(len(taps))
    return solve_mod_3(np.vstack(equations))[: f.n]


@pytest.mark.parametrize("suite", MODULI)
def test_chosen_inputs_recover_a_trusted_key(service, client, suite):
    name = service.new_key("--suite", suite, "--clients", "trusted")
    assert from_bits(steal_key(client.open(name))) == from_bits(key_of(service, name).K(b""))


def test_the_same_client_gets_no_answer_from_a_checked_key(service, client, checked_key):
    # A refusal takes the place of the one message that holds ŵ, y_s and the group elements.
    with refused("PERMISSION_DENIED", "proof"):
        steal_key(client.open(checked_key))
    assert any(
        "false proof" in line and checked_key in line for line in service.server.log.split("\n")
    )


def test_nor_by_acting_as_if_the_key_were_trusted(client, checked_key):
    session = client.open(checked_key)
    session.key.policy = common.POLICY_TRUSTED
    with refused("PERMISSION_DENIED", "trusted"):
        steal_key(session)


def test_an_open_stream_ends_when_its_key_becomes_checked(service, client):
    name = service.new_key("--clients", "trusted")
    session = client.open(name)
    path = service.home / f"server/keys/{name}.key"
    edited = path.with_name(".edited")
    edited.write_text(path.read_text().replace("clients = trusted", "clients = checked"))
    edited.replace(path)
    with refused("UNAVAILABLE", "changed"):
        steal_key(session)


def assert_false_proof(session, batch, alter_query=lambda query: None):
    query = batch.query(session.bind(batch.bind()))
    alter_query(query)
    with refused("PERMISSION_DENIED", "proof"):
        session.query(query)


@pytest.mark.parametrize(
    ("field", "bit"),
    [("masked_inputs", 0), ("masked_inputs", -1), ("proof", 5), ("proof", 70), ("proof", -1)],
    ids=["first bit of û", "last bit of û", "U", "V", "hash"],
)
def test_an_altered_query(client, checked_key, field, bit):
    def alter(query):
        setattr(query, field, flipped(getattr(query, field), bit))

    session = client.open(checked_key)
    assert_false_proof(session, session.batch([b""], [b"alice"]), alter_query=alter)


def test_an_altered_bit_of_z(client, checked_key):
    session = client.open(checked_key)
    batch = session.batch([b""], [b"alice"])
    batch.prover.witness[0, 77] ^= 1
    assert_false_proof(session, batch)


def lying_batch(session, inputs, lie):
    """A batch where `lie(step, sbox_inputs, inverses)` edits the witness, and AES goes on from it.

    So x and û agree with the witness, the hash is right, and only an S-box's constraints fail.
    """

    def inverse_of(step, state):
        lie(step, state, inverses := invert(state))
        return inverses

    batch = session.batch([b""], inputs)
    batch.prover = Prover(session.function, batch.digests, inverse_of)
    batch.x = batch.prover.x
    return batch


@pytest.mark.parametrize(("key", "steps"), [("default", 20), long("passwords", 30)])
def test_a_false_inverse_in_each_round_of_each_block(client, key, steps):
    for bad_step in range(steps):

        def lie(step, _, inverses, bad_step=bad_step):
            inverses[0, step % 16, step % 8] ^= step == bad_step

        session = client.open(key)
        batch = lying_batch(session, [b"alice"], lie)
        batch.tweaks = [os.urandom(16)]  # to spare the quota; the proof does not cover d
        assert_false_proof(session, batch)


def input_with_a_zero_sbox(function):
    for data in (b"%d" % i for i in range(100)):
        if not Prover(function, [function.digest(b"", data)]).inputs.any(axis=-1).all():
            return data
    raise AssertionError("two inputs in three have one")


def test_an_honest_zero_sbox_input_passes(service, client, checked_key):
    session = client.open(checked_key)
    inputs = [input_with_a_zero_sbox(session.function)]
    (expected,) = key_of(service, checked_key).evaluate(b"", inputs)
    assert session.evaluate([b""], inputs) == [expected]
    assert service.eval(inputs, "--key", checked_key) == [expected.hex()]


@pytest.mark.parametrize("zero", ["input", "inverse"])
def test_each_of_the_two_constraints_is_checked(client, checked_key, zero):
    """s = 0 with b = 1 breaks only s·b² = b, and s ≠ 0 with b = 0 only s²·b = s."""
    lies = []

    def lie(step, state, inverses):
        for byte in np.flatnonzero(state[0].any(axis=-1) == (zero == "inverse"))[: 1 - len(lies)]:
            inverses[0, byte] = [zero == "input"] + [0] * 7
            lies.append(step)

    session = client.open(checked_key)
    batch = lying_batch(session, [input_with_a_zero_sbox(session.function)], lie)
    assert len(lies) == 1
    assert_false_proof(session, batch)


@pytest.mark.parametrize("bad", [long(0), 64])
@pytest.mark.parametrize("part", ["witness", "input"])
def test_one_bad_evaluation_in_a_large_batch(client, part, bad):
    def lie(step, _, inverses):
        inverses[bad, 15, 7] ^= part == "witness" and step == 19

    session = client.open("default")
    batch = lying_batch(session, [b"%d" % i for i in range(65)], lie)
    batch.x[bad, 100] ^= part == "input"
    assert_false_proof(session, batch)


def test_the_tests_liar_passes_when_it_tells_no_lie(service, client):
    session, inputs = client.open("default"), [b"alice", b"bob"]
    batch = lying_batch(session, inputs, lambda *_: None)
    assert batch.finish(session.answer(batch)) == key_of(service, "default").evaluate(b"", inputs)


def test_a_proof_holds_only_for_its_own_challenge(client):
    session = client.open("default")
    earlier = session.batch([b""], [b"alice"])
    old = session.bind(earlier.bind())
    session.query(earlier.query(old))

    batch = session.batch([b""], [b"alice"])
    bound = session.bind(batch.bind())
    assert bound.challenge != old.challenge
    bound.challenge = old.challenge
    with refused("PERMISSION_DENIED", "proof"):
        session.query(batch.query(bound))


def test_queries_in_the_wrong_order(client):
    session = client.open("default")
    batches = [session.batch([b""], [b"alice"]) for _ in range(2)]
    bounds = [session.bind(batch.bind()) for batch in batches]
    with refused("PERMISSION_DENIED", "proof"):
        session.query(batches[1].query(bounds[1]))
