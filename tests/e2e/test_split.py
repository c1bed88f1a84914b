"""A key split among several servers, with and without a dealer, and public inputs."""

import json
import os
import shutil
import signal

import pytest
from harness import ROOT, Deployment, unique

VECTORS = json.loads((ROOT / "tests/data/suites.json").read_text())
SETTINGS = {
    "one": [],
    "two": ["--servers", 2],
    "three": ["--servers", 3],
    "no dealer": ["--servers", 3, "--no-dealer"],
}


@pytest.fixture(scope="module", params=SETTINGS)
def split(request, tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("split"), *SETTINGS[request.param]) as deployment:
        yield deployment.start()


def fresh(count, size=12):
    return [os.urandom(size) for _ in range(count)]


@pytest.mark.parametrize("policy", ["trusted", "checked"])
@pytest.mark.parametrize("setting", SETTINGS)
def test_known_answers(deploy, setting, policy):
    home = deploy(*SETTINGS[setting]).start()
    vectors = {v["suite"]: v for v in VECTORS if len(v["seeds"]) == len(home.servers)}
    assert len(vectors) == 4
    for suite, vector in vectors.items():
        key = home.new_key("--suite", suite, "--clients", policy, seeds=vector["seeds"])
        flags = "--key", key, "--tweak-hex", vector["tweak"]
        inputs, outputs = [bytes.fromhex(vector["input"])], [vector["output"]]
        assert home.eval(inputs, *flags, "--local") == outputs
        assert home.eval(inputs, *flags, "--public-input") == outputs
        if home.dealer or policy == "trusted":
            assert home.eval(inputs, *flags) == outputs
            assert home.eval(inputs * 9, *flags) == outputs * 9
        else:
            assert "public inputs only" in home.run("eval", *flags, input="x", code=3).stderr


@pytest.mark.parametrize("flags", [[], ["--public-input"]], ids=["private", "public"])
@pytest.mark.parametrize(("key", "count"), [("bulk", 20000), ("default", 100)])
def test_a_job_of_many_batches(split, key, count, flags):
    inputs = fresh(count)
    assert split.eval(inputs, "--key", key, *flags) == split.eval(inputs, "--key", key, "--local")


def test_public_inputs_larger_than_a_message_are_cut_into_batches(split):
    inputs = fresh(80, 65535)
    assert split.eval(inputs, "--public-input") == split.eval(inputs, "--local")


def test_the_other_commands_work_unchanged(split):
    assert split.json("status")["ok"]
    records = [split.run("password", "hash", input=f"word {i}").stdout.strip() for i in range(3)]
    split.run("password", "verify", records[0], input="word 1", code=1)

    split.run("key", "rotate", "passwords")
    wrapped = split.run("password", "wrap", input="\n".join(records)).stdout.split()
    assert len(wrapped) == 3 and not set(wrapped) & set(records)
    for i, record in enumerate(wrapped):
        split.run("password", "verify", record, input=f"word {i}")

    name = unique("set")
    split.run("set", "build", name, input="alice\nbob\n")
    assert split.run("set", "check", name, input="eve\nbob\n").stdout == "bob\n"
    table = split.run("pseudonymize", "--column", "name", input="name\nalice\n").stdout
    assert table.split() == ["name", *split.eval(["alice"], "--local")]


def test_eight_servers_with_mutual_tls(deploy):
    home = deploy("--servers", 8, "--mutual-tls").start()
    inputs = fresh(40)
    for key in ["default", "bulk"]:
        assert home.eval(inputs, "--key", key) == home.eval(inputs, "--key", key, "--local")


@pytest.mark.parametrize("setting", ["three", "no dealer"])
def test_a_server_that_is_down_or_stalls_is_named(deploy, setting):
    home = deploy(*SETTINGS[setting]).configure("client", timeout_seconds=1, retry_seconds=0)
    home.start()
    job = home.spawn("eval", "--key", "bulk")
    job.stdin.write(b"alice\n")
    (expected,) = home.eval(["alice"], "--key", "bulk", "--local")
    assert job.stdout.readline().decode().strip() == expected

    home.servers[2].signal(signal.SIGSTOP)
    output, error = job.communicate(b"bob\n", timeout=60)
    assert (job.returncode, output) == (3, b"")
    assert f"server 3 at {home.servers[2].address}: no answer" in error.decode()

    home.servers[2].signal(signal.SIGCONT)
    home.servers[1].kill()
    error = home.run("password", "hash", input="word", code=3).stderr
    assert f"server 2 at {home.servers[1].address}: cannot connect" in error
    assert "server 2" in home.run("status", code=3).stdout


def test_each_server_applies_its_own_terms(deploy):
    home = deploy("--servers", 2).start()
    client = home.add_client("--key", "default", "--key", "bulk")

    def change_at_second_server(*command):
        elsewhere = home.copy("admin", "server-2")
        elsewhere.run(*command)
        for folder in ["keys", "clients"]:
            changed = elsewhere.home / "server-2" / folder
            shutil.copytree(changed, home.home / "server-2" / folder, dirs_exist_ok=True)

    change_at_second_server("key", "set", "default", "--tweak-quota", "2/day")
    assert len(client.eval(["a", "b"])) == 2
    assert "server 2" in client.run("eval", input="c", code=4).stderr

    change_at_second_server("client", "revoke", client.name)
    error = client.run("eval", "--key", "bulk", input="a", code=3).stderr
    assert "server 2" in error and "revoked" in error


def test_servers_with_different_keys_refuse(deploy):
    home, other = deploy("--servers", 2), deploy("--servers", 2)
    shutil.rmtree(home.home / "server-2/keys")
    shutil.copytree(other.home / "server-2/keys", home.home / "server-2/keys")
    result = home.start().run("eval", input="alice", code=3)
    assert "server 2" in result.stderr and not result.stdout


def test_servers_authenticate_each_other(deploy):
    home, other = deploy("--servers", 2), deploy("--servers", 2)
    shutil.copy(other.home / "server/peer-keys", home.home / "server/peer-keys")
    assert "only from the first server" in home.start().run("eval", input="a", code=3).stderr


def test_a_client_renews_its_credential_at_every_server(deploy):
    home = deploy("--servers", 3, "--no-dealer").start()
    client = home.add_client("--key", "bulk")
    old = client.copy("client")
    home.run("client", "renew", client.name)
    expected = home.eval(["a"], "--key", "bulk", "--local")
    assert client.eval(["a"], "--key", "bulk") == old.eval(["a"], "--key", "bulk") == expected


def test_a_client_that_expects_another_setting_refuses(deploy):
    home = deploy("--servers", 3).configure("client", servers=2).start()
    assert "3 servers" in home.run("eval", input="alice", code=3).stderr


def test_a_follower_wants_the_first_servers_own_certificate(deploy):
    home = deploy("--servers", 2, "--mutual-tls")
    for file in ["cert.pem", "key.pem"]:
        shutil.copy(home.home / "server-2" / file, home.home / "server" / file)
    assert "certificate is not that" in home.start().run("eval", input="a", code=3).stderr
