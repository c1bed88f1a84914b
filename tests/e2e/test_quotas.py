"""Quotas and counts of evaluations, in memory and across replicas with Redis."""

import hashlib
import os
import re
import time

import pytest
from harness import wait_until
from python_rfc9497 import times_base
from stubs import oprf
from wire import flipped, refused


def new_record(home):
    return home.run("password", "hash", input="right").stdout.strip()


def verify(home, record, password="right", code=0):
    return home.run("password", "verify", record, input=password, code=code)


def seconds_to_wait(error):
    return int(dict(error.trailing_metadata())["retry-after-ms"]) / 1000


def add_replica(deployment):
    """Starts a second server from a copy of the folder. Returns the Home of a client of it."""
    address = f"127.0.0.1:{deployment.ports.spare()}"
    host = deployment.copy("server", "client").configure("client", server=address)
    host.server = host.configure("server", listen=address).daemon("server").start()
    return host


def assert_the_21st_is_refused(*clients):
    """The clients take turns, and hashing the record is its first evaluation."""
    record, other = new_record(clients[0]), new_record(clients[0])
    started = time.monotonic()
    for attempt in range(2, 21):
        password, code = ("right", 0) if attempt % 5 == 0 else ("wrong", 1)
        verify(clients[attempt % len(clients)], record, password, code)
    if time.monotonic() - started > 25:
        pytest.skip("this machine is so slow that the quota is refilling")
    for client, password in zip(clients * 2, ["right", "wrong"], strict=False):
        error = verify(client, record, password, code=4).stderr
        assert 1 <= int(re.search(r"try again in (\d+) seconds", error)[1]) <= 36
        verify(client, other)
    return record


def test_a_record_has_20_guesses_among_all_clients(service):
    assert_the_21st_is_refused(service, service.add_client("--key", "passwords"))


def test_replicas_share_them_through_redis_and_a_restart_refills_nothing(deployment, redis):
    replica = add_replica(deployment.configure("server", redis=redis.url).start())
    record = assert_the_21st_is_refused(deployment, replica)
    deployment.server.restart()
    verify(deployment, record, code=4)


def test_nothing_is_evaluated_while_redis_is_down(deployment, redis):
    record = new_record(deployment.configure("server", redis=redis.url).start())
    redis.stop()
    assert "Redis" in verify(deployment, record, code=3).stderr
    verify(deployment, record, "wrong", code=3)
    assert deployment.eval(["alice"], "--key", "bulk", code=3) == []
    redis.start()
    wait_until(lambda: verify(deployment, record, code=None).returncode == 0, "a new connection")


def test_a_quota_is_charged_before_the_answer_and_says_how_long_to_wait(service, client):
    key = service.new_key("--tweak-quota", "3/day")
    abandoned = client.open(key)
    abandoned.bind(abandoned.batch([b"t"], [b"a", b"b"]).bind())
    cheat = client.open(key)
    batch = cheat.batch([b"t"], [b"a"])
    query = batch.query(cheat.bind(batch.bind()))
    query.proof = flipped(query.proof, 0)
    with refused("PERMISSION_DENIED"):
        cheat.query(query)

    with refused("RESOURCE_EXHAUSTED", "tweak") as caught:
        client.open(key).evaluate([b"t"], [b"a"])
    assert 8 * 3600 - 60 < seconds_to_wait(caught.value) <= 8 * 3600
    client.open(key).evaluate([b"another"], [b"a"])


def test_repeating_a_tweak_within_a_batch_gains_nothing(service, client):
    key = service.new_key("--clients", "trusted", "--tweak-quota", "3/day")
    with refused("RESOURCE_EXHAUSTED"):
        client.open(key).evaluate([b"t"] * 4, [b"a", b"b", b"c", b"d"])
    client.open(key).evaluate([b"t"] * 3, [b"a", b"b", b"c"])
    with refused("RESOURCE_EXHAUSTED"):
        client.open(key).evaluate([b"t"], [b"d"])


def test_the_wait_that_is_given_is_enough(service, client):
    key = service.new_key("--clients", "trusted", "--tweak-quota", "1,3/second")
    with refused("RESOURCE_EXHAUSTED") as caught:
        for _ in range(100):
            client.open(key).evaluate([b"t"], [b"a"])
    time.sleep(seconds_to_wait(caught.value))
    client.open(key).evaluate([b"t"], [b"a"])


def test_passwords_limits_spraying_except_for_an_operator(service, connect):
    def spray(client, count):
        """Binding is what is charged, so the test need not compute a thousand proofs."""
        session = client.open("passwords")
        (lot,) = client.deal(session.order(count, 1)).lots
        tweaks, witness = [os.urandom(16) for _ in range(count)], bytes(496 * count)
        session.bind(
            oprf.Bind(tickets=lot.tickets, tweaks=tweaks, evaluations=count, masked_witness=witness)
        )

    web, operator = (connect(service.add_client("--all-keys", *f)) for f in ([], ["--operator"]))
    for _ in range(10):
        spray(web, 100)
    with refused("RESOURCE_EXHAUSTED", "1000,600/minute"):
        for _ in range(3):
            spray(web, 100)
    for _ in range(13):
        spray(operator, 100)


def test_a_clients_quota_spans_its_keys_and_binds_an_operator(service, connect):
    tokens = service.new_key("--suite", "ristretto255")
    home = service.add_client("--all-keys", "--operator", "--quota", "6/day")
    home.eval(["a", "b"], "--key", "bulk")
    home.eval(["a", "b"], "--key", "default")
    home.eval(["a", "b"], "--key", tokens)
    assert "6/day" in home.run("eval", "--key", "bulk", input="a", code=4).stderr
    with refused("RESOURCE_EXHAUSTED"):
        connect(home).blind_evaluate(tokens, times_base(1))


def test_a_job_prints_what_its_quota_allowed(service):
    home = service.add_client("--key", "bulk", "--quota", "5/day").configure("client", streams=1)
    inputs = list("abcdefgh")
    assert home.eval(inputs, "--key", "bulk", code=4) == service.eval(inputs[:5], "--key", "bulk")


@pytest.mark.parametrize("shared", [False, True], ids=["memory", "redis"])
def test_a_flood_of_tweaks_resets_no_count_and_blocks_nobody_else(
    deployment, request, connect, shared
):
    if shared:
        deployment.configure("server", redis=request.getfixturevalue("redis").url)
    key = deployment.new_key("--clients", "trusted", "--tweak-quota", "1/day")
    flooder = connect(deployment.add_client("--all-keys"))
    victim = connect(deployment.configure("server", limits={"tweaks": 50}).start())

    victim.open(key).evaluate([b"record"], [b"guess"])
    flooder.open(key).evaluate([b"%d" % i for i in range(50)], [b""] * 50)
    for client, tweak in (flooder, b"one more"), (flooder, b"record"), (victim, b"record"):
        with refused("RESOURCE_EXHAUSTED"):
            client.open(key).evaluate([tweak], [b"guess"])
    victim.open(key).evaluate([b"another record"], [b"guess"])


def listed(home, name="bulk"):
    return next(key for key in home.json("key", "list") if key["name"] == name)


def set_count(deployment, count):
    text = f"darkmatter evaluations v1\n{listed(deployment)['id']} {count}\n"
    path = deployment.home / "state/server/evaluations"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}sha256 {hashlib.sha256(text.encode()).hexdigest()}\n")
    return path


def use(home, count, **options):
    return home.run("eval", "--key", "bulk", input="a\n" * count, **options)


class TestCounts:
    def test_are_exact_after_a_stop_and_never_low_after_a_crash(self, deployment):
        def server_folder():
            return {path: path.stat().st_mtime_ns for path in deployment.home.glob("server/**/*")}

        before = server_folder()
        use(deployment.start(), 1000)
        use(deployment.restart(), 234)
        assert listed(deployment.stop())["evaluations"] == 1234
        use(deployment.start(), 10000)
        deployment.server.kill()
        assert 11234 <= listed(deployment)["evaluations"] < 20000
        assert listed(deployment, "default")["evaluations"] == 0
        assert server_folder() == before

    def test_add_up_over_replicas_with_redis(self, deployment, redis):
        replica = add_replica(deployment.configure("server", redis=redis.url).start())
        use(deployment, 1000)
        use(replica, 234)
        replica.server.stop()
        assert listed(deployment.stop())["evaluations"] == 1234

    def test_a_warning_from_2_to_the_38(self, deployment):
        set_count(deployment, 2**38 - 1000)
        use(deployment.start(), 1)
        assert "rotate" not in deployment.server.log
        use(deployment, 1000)
        use(deployment, 1000)
        assert deployment.server.log.count("rotate") == 1

    @pytest.mark.parametrize("shared", [False, True], ids=["file", "redis"])
    def test_a_refusal_past_2_to_the_40(self, deployment, request, shared):
        if shared:
            redis = request.getfixturevalue("redis")
            deployment.configure("server", redis=redis.url)
            redis.cli("set", f"darkmatter:v1:count:{listed(deployment)['id']}", 2**40 - 3)
        else:
            set_count(deployment, 2**40 - 3)
        use(deployment.start(), 3)
        assert "rotate" in use(deployment, 1, code=3).stderr
        assert "rotate" in use(deployment.restart(), 1, code=3).stderr
        assert listed(deployment)["evaluations"] == 2**40
        deployment.eval(["another key"])

    def test_a_damaged_count_stops_the_server(self, deployment):
        path = set_count(deployment, 2**40)
        path.write_text(path.read_text().replace(str(2**40), "1"))
        assert deployment.server.launch().wait() == 2 and "damaged" in deployment.server.log
