"""The operator's commands, which need no running service."""

import hashlib
import hmac
import json
import os
import resource
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("DARKMATTER_BIN", ROOT / "build/bin")).resolve() / "darkmatter"
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "DARKMATTER_HOME"}
VECTOR = json.loads((ROOT / "tests/data/suites.json").read_text())[0]
SEED = VECTOR["seeds"][0]


def run(*arguments, code=0, env=ENVIRONMENT, **options):
    result = subprocess.run(
        [PROGRAM, *arguments], capture_output=True, text=True, timeout=60, env=env, **options
    )
    assert result.returncode == code, result.stderr
    return result


def refusal(*arguments):
    """The message of a command that must exit 2 and print no result."""
    result = run(*arguments, code=2)
    assert result.stdout == ""
    assert result.stderr.startswith("darkmatter: ")
    return result.stderr


def fields(path):
    lines = path.read_text().splitlines()
    return dict(line.split(" = ", 1) for line in lines if not line.startswith("#"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def listed_keys(home):
    return {key["name"]: key for key in json.loads(run("key", "list", "--json", *at(home)).stdout)}


def at(home):
    return "--home", home


def x509(path, *arguments):
    command = ["openssl", "x509", "-noout", "-in", path, *arguments]
    return subprocess.check_output(command, text=True)


@pytest.fixture
def home(tmp_path):
    path = tmp_path / "my home"
    run(*at(path), "init")
    return path


@pytest.fixture
def hosts(home, tmp_path):
    """The same deployment, with each party's folder in a home of its own."""
    for party in ("server", "dealer", "client"):
        (tmp_path / party).mkdir()
        (home / party).rename(tmp_path / party / party)
    return {"admin": home} | {party: tmp_path / party for party in ("server", "dealer", "client")}


class TestUsage:
    def test_version_names_the_vector_code(self):
        version = run("--version", env=ENVIRONMENT | {"DARKMATTER_SIMD": "portable"}).stdout
        assert version.startswith("darkmatter ") and version.endswith(" (simd: portable)\n")

    @pytest.mark.parametrize(
        "command",
        ["", "init", "up", "apply", "key", "key new", "key pin", "key list"]
        + ["client", "client add", "client revoke", "client list"],
    )
    def test_help_has_examples(self, command):
        text = run(*command.split(), "--help").stdout
        assert f"Usage: darkmatter {command}" in text
        assert "Examples:\n  " in text

    @pytest.mark.parametrize(
        ("arguments", "message"),
        [
            ("", "a command is required"),
            ("frob", "frob"),
            ("key", "darkmatter key --help"),
            ("key new", "NAME is required"),
            ("key list --jsn", "--jsn"),
            ("key list", "DARKMATTER_HOME"),
            ("init --port 65517", "--port"),
            ("init --port 1 --port 2", "--port"),
        ],
    )
    def test_bad_usage(self, arguments, message):
        assert message in refusal(*arguments.split())

    def test_home_may_come_from_anywhere(self, home):
        elsewhere = ENVIRONMENT | {"DARKMATTER_HOME": str(home / "absent")}
        expected = run("key", "list", env=ENVIRONMENT | {"DARKMATTER_HOME": str(home)}).stdout
        assert run(*at(home), "key", "list", env=elsewhere).stdout == expected
        assert run("key", *at(home), "list").stdout == expected
        assert run("key", "list", *at(home)).stdout == expected
        assert "darkmatter init" in run("key", "list", env=elsewhere, code=2).stderr


class TestInit:
    def test_makes_three_keys_and_private_files(self, home):
        assert sorted(os.listdir(home)) == ["admin", "client", "dealer", "server"]
        for path in home.rglob("*"):
            assert path.stat().st_mode & 0o777 == (0o700 if path.is_dir() else 0o600), path
        assert {
            name: (key["suite"], key["clients"], key["tweak_quota"], key["evaluations"])
            for name, key in listed_keys(home).items()
        } == {
            "default": ("dm256", "checked", "none", 0),
            "passwords": ("hybrid", "checked", "20,100/hour", 0),
            "bulk": ("dm256", "trusted", "none", 0),
        }

    def test_each_secret_is_only_where_it_is_needed(self, home):
        def holders(file, field):
            secret = fields(home / file)[field].encode()
            return {p.relative_to(home).parts[0] for p, b in contents(home).items() if secret in b}

        assert holders("server/keys/default.key", "seed") == {"server"}
        assert holders("client/credential", "secret") == {"client"}
        assert holders("dealer/clients/operator.client", "shared_key") == {"dealer"}
        assert holders("dealer/ticket-key", "key") == {"dealer", "server"}

    @pytest.mark.parametrize(("folder", "party"), [("dealer", "dealer"), ("server", "server-1")])
    def test_entries_are_as_documented(self, home, folder, party):
        secret = bytes.fromhex(fields(home / "client/credential")["secret"])
        token = hmac.digest(secret, f"darkmatter/v1/token/{party}".encode(), "sha256")
        shared_key = hmac.digest(secret, f"darkmatter/v1/shared-key/{party}".encode(), "sha256")
        entry = fields(home / folder / "clients/operator.client")
        assert entry["token_hash"] == hashlib.sha256(token).hexdigest()
        assert entry["shared_key"] == shared_key.hex()
        check = entry.pop("check")
        lines = "".join(f"{name} = {value}\n" for name, value in entry.items())
        assert check == hashlib.sha256(lines.encode()).hexdigest()[:16]

    def test_never_overwrites(self, home):
        shutil.rmtree(home / "admin")
        before = contents(home)
        assert "never overwrites" in refusal("init", *at(home))
        assert contents(home) == before

    def test_one_of_many_at_once_wins_an_empty_folder(self, tmp_path):
        command = [PROGRAM, "init", *at(tmp_path)]
        racers = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(4)]
        assert sorted(racer.wait(60) for racer in racers) == [0, 2, 2, 2]
        run("client", "add", "app", *at(tmp_path))

    def test_leaves_nothing_if_a_write_fails(self, tmp_path):
        def small_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (800, 800))

        result = run("init", *at(tmp_path / "new"), code=3, preexec_fn=small_disk)
        assert "cannot write" in result.stderr
        assert "not a DNS name" in refusal("init", *at(tmp_path / "new"), "--server-host", "a:1")
        assert os.listdir(tmp_path) == []

    def test_hosts_reach_certificates_and_configuration(self, tmp_path):
        options = "--port 9000 --server-host a.test --server-host 192.0.2.1 --mutual-tls"
        result = run("init", *at(tmp_path), *options.split(), "--dealer-host", "2001:db8::1")
        assert "loopback only" in result.stderr
        client = (tmp_path / "client/config.toml").read_text()
        for line in ('server = "a.test:9000"', 'dealer = "[2001:db8::1]:9008"', 'tls = "mutual"'):
            assert line in client
        assert 'listen = "127.0.0.1:9008"' in (tmp_path / "dealer/config.toml").read_text()

        def verifies(party, check):
            command = ["openssl", "verify", "-x509_strict", "-CAfile", tmp_path / "admin/ca.pem"]
            command += [*check.split(), tmp_path / party / "cert.pem"]
            return subprocess.run(command, capture_output=True).returncode == 0

        assert verifies("server", "-purpose sslserver -verify_hostname a.test -verify_ip 192.0.2.1")
        assert verifies("dealer", "-purpose sslclient -verify_hostname localhost -verify_ip ::1")
        assert not verifies("dealer", "-verify_hostname a.test")
        assert verifies("client", "-purpose sslclient")
        assert not verifies("client", "-purpose sslserver")


class TestKeys:
    @pytest.mark.parametrize(
        "saved",
        [
            SEED.encode(),
            f"{SEED.upper()}\r\n".encode("utf-8-sig"),
            f"{SEED}\r\n".encode("utf-16"),
            f"\ufeff{SEED}\n".encode("utf-16-be"),
            f"{SEED[:60]}\n{SEED[60:]}\n".encode(),
        ],
    )
    def test_seed_files_as_people_save_them(self, home, tmp_path, saved):
        (tmp_path / "seed").write_bytes(saved)
        run("key", "new", "k", "--seed-file", tmp_path / "seed", *at(home))
        key = listed_keys(home)["k"]
        assert (key["id"], key["clients"]) == (VECTOR["key_id"], "checked")

    def test_refusals_change_nothing(self, home, tmp_path):
        (tmp_path / "short").write_text(SEED[:-1])
        (tmp_path / "copy").write_text(fields(home / "server/keys/default.key")["seed"])
        before = contents(home)
        for arguments, message in [
            (["default"], "already exists"),
            (["../k"], "not a valid name"),
            (["k", "--suite", "dm128"], "dm256, dm320"),
            (["--suite=", "k"], 'unknown suite ""'),
            (["k", "--mode", "voprf"], "only with"),
            (["k", "--tweak-quota", "5/week"], "not a quota"),
            (["k", "--seed-file", tmp_path / "absent"], "absent"),
            (["k", "--seed-file", tmp_path / "short"], "64 hex digits"),
            (["k", "--seed-file", tmp_path / "copy", "--clients", "trusted"], "same id"),
        ]:
            error = refusal("key", "new", *arguments, *at(home))
            assert message in error and SEED[:16] not in error
        assert contents(home) == before

    def test_warns_of_weak_choices_only(self, home):
        def warning(*arguments):
            return run("key", "new", *arguments, *at(home)).stderr

        assert "attack" in warning("a", "--suite", "dm256-circulant")
        assert "recover" in warning("b", "--clients", "trusted")
        assert warning("list", "--client-quota", "5,7/day") == ""
        assert listed_keys(home)["list"]["client_quota"] == "5,7/day"

    def test_a_lost_key_is_named_and_not_made_again(self, home):
        (home / "server/keys/passwords.key").unlink()
        assert "passwords.key is missing" in refusal("key", "list", *at(home))
        assert "passwords.key is missing" in refusal("key", "new", "passwords", *at(home))

    def test_list_counts_warns_and_survives_a_damaged_count(self, home):
        text = f"darkmatter evaluations v1\n{listed_keys(home)['bulk']['id']} {2**38}\n"
        counts = home / "state/server/evaluations"
        counts.parent.mkdir(parents=True)
        counts.write_text(f"{text}sha256 {hashlib.sha256(text.encode()).hexdigest()}\n")
        result = run("key", "list", *at(home))
        assert str(2**38) in result.stdout and "rotate" in result.stderr

        counts.write_text(text)
        assert "cannot count" in run("key", "list", *at(home)).stderr
        assert listed_keys(home)["bulk"]["evaluations"] is None

    def test_pins_reach_every_client(self, home):
        run("client", "add", "early", *at(home))
        made = run("key", "new", "t", "--suite", "ristretto255", "--mode", "voprf", *at(home))
        run("client", "add", "late", *at(home))
        command = made.stdout.splitlines()[-1].split()[1:]
        early = at(home / "clients/early")
        run(*command, *early)
        run(*command, *early)
        for client in (home, home / "clients/early", home / "clients/late"):
            pin = fields(client / "client/pins/t.pin")
            assert pin["mode"] == "voprf"
            assert pin["public_key"] == listed_keys(home)["t"]["public_key"]

        pin_key = ("key", "pin", "t", *early, "--mode")
        assert "different pin" in refusal(*pin_key, "poprf", command[-1])
        assert "no proofs" in refusal(*pin_key, "oprf", command[-1])
        assert "not a ristretto255" in refusal(*pin_key, "voprf", "00" * 32)


class TestClients:
    def test_add_revoke_and_add_again(self, home):
        entry = home / "server/clients/app.client"
        own = home / "clients/app/client"
        assert "may use: default" in run("client", "add", "app", *at(home)).stdout
        assert fields(entry)["key"] == "default" and "operator" not in fields(entry)
        assert x509(own / "cert.pem", "-subject").split()[-1].endswith("app")
        first = fields(own / "credential")["secret"]
        assert "already exists" in refusal("client", "add", "app", *at(home))

        run("client", "revoke", "app", *at(home))
        for party in ("server", "dealer"):
            revoked = fields(home / party / "clients/app.client")
            assert revoked["revoked"] == "true" and "shared_key" not in revoked
        assert "app       revoked\n" in run("client", "list", *at(home)).stdout

        run("client", "add", "--key", "bulk", "app", "--operator", "--quota", "9/day", *at(home))
        assert fields(own / "credential")["secret"] != first
        rows = [row.split() for row in run("client", "list", *at(home)).stdout.splitlines()]
        assert ["app", "active", "bulk", "yes", "9/day"] in rows
        assert not (home / "bundles").exists()

    def test_refusals_and_warnings(self, home):
        assert "not a valid name" in refusal("client", "add", "a/b", *at(home))
        assert "not both" in refusal("client", "add", "a", "--key", "k", "--all-keys", *at(home))
        assert "no client" in refusal("client", "revoke", "a", *at(home))
        assert "no key" in run("client", "add", "a", "--key", "pasword", *at(home)).stderr
        assert "can recover" in run("client", "add", "client", "--all-keys", *at(home)).stderr

    def test_one_of_many_adds_at_once_wins(self, home):
        def add(_):
            command = [PROGRAM, "client", "add", "app", *at(home)]
            return subprocess.run(command, capture_output=True).returncode

        with ThreadPoolExecutor(4) as pool:
            assert sorted(pool.map(add, range(4))) == [0, 2, 2, 2]

    def test_a_failed_add_can_be_repeated(self, home):
        (home / "dealer/identity").rename(home / "identity")
        assert "identity" in refusal("client", "add", "app", *at(home))
        (home / "identity").rename(home / "dealer/identity")
        run("client", "add", "app", *at(home))

    def test_revoke_works_after_admin_is_restored_from_an_old_backup(self, home, tmp_path):
        shutil.copytree(home / "admin", tmp_path / "backup")
        run("client", "add", "app", *at(home))
        shutil.rmtree(home / "admin")
        (tmp_path / "backup").rename(home / "admin")
        run("client", "revoke", "app", *at(home))
        assert fields(home / "server/clients/app.client")["revoked"] == "true"

    def test_bundles_carry_changes_to_other_hosts(self, hosts):
        admin = hosts["admin"]
        assert "NOT yet in effect" in run("client", "add", "app", *at(admin)).stdout
        run("client", "revoke", "app", *at(admin))
        for folder, party in (("server", "server-1"), ("dealer", "dealer")):
            host = at(hosts[folder])
            entry = hosts[folder] / folder / "clients/app.client"
            add, revoke = (admin / f"bundles/app.{serial}.{party}.bundle" for serial in (1, 2))
            assert add.stat().st_mode & 0o777 == 0o600
            assert "is now added" in run("apply", add, *host).stdout
            assert "already" in run("apply", add, *host).stdout
            assert fields(entry)["shared_key"] == fields(add)["shared_key"]
            run("apply", revoke, *host)
            assert "older" in refusal("apply", add, *host)
            assert fields(entry)["revoked"] == "true"

    def test_apply_refuses_what_is_not_for_it(self, hosts, tmp_path):
        run("client", "add", "app", *at(hosts["admin"]))
        run("init", *at(tmp_path / "other"))
        bundle = hosts["admin"] / "bundles/app.1.server-1.bundle"
        assert "another party" in refusal("apply", bundle, *at(hosts["dealer"]))
        assert "another deployment" in refusal("apply", bundle, *at(tmp_path / "other"))
        bundle.write_text(bundle.read_text().replace("key = default", "key = bulk"))
        assert "damaged" in refusal("apply", bundle, *at(hosts["server"]))


class TestUp:
    """Runs a copy of the program whose siblings are shell scripts."""

    SERVE = "echo ready; exec sleep 60"

    @pytest.fixture
    def up(self, home, tmp_path):
        started = []

        def start(dealer, server):
            shutil.copy(PROGRAM, tmp_path)
            for name, script in (("dealer", dealer), ("server", server)):
                sibling = tmp_path / f"darkmatter-{name}"
                sibling.write_text(f'#!/bin/sh\necho $$ > "$2/{name}.pid"\n{script}\n')
                sibling.chmod(0o700)
            command = [tmp_path / "darkmatter", "up", *at(home)]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            started.append(subprocess.Popen(command, text=True, **pipes))
            return started[-1]

        yield start
        for process in started:
            process.kill()
            process.communicate()

    @staticmethod
    def finish(process):
        """Children share its standard error, so that ends only once they are all gone."""
        output, error = process.communicate(timeout=8)
        return process.returncode, output, error

    @pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
    def test_is_ready_when_both_are_and_takes_them_along(self, up, home, stop):
        process = up(self.SERVE, f'sleep 0.2; touch "$2/slow"; {self.SERVE}')
        assert process.stdout.readline() == "ready\n"
        assert (home / "slow").exists()
        process.send_signal(stop)
        assert self.finish(process) == (-stop if stop == signal.SIGKILL else 0, "", "")

    @pytest.mark.parametrize(("exits", "code"), [(0, 3), (2, 2), (3, 3)])
    def test_a_failure_to_start_stops_the_other(self, up, exits, code):
        message = f"darkmatter: darkmatter-server failed to start (exit code {exits})\n"
        assert self.finish(up(self.SERVE, f"exit {exits}")) == (code, "", message)

    def test_a_death_stops_the_other(self, up, home):
        process = up(self.SERVE, self.SERVE)
        assert process.stdout.readline() == "ready\n"
        os.kill(int((home / "dealer.pid").read_text()), signal.SIGKILL)
        message = "darkmatter: darkmatter-dealer was killed by signal 9\n"
        assert self.finish(process) == (3, "", message)

    def test_runs_only_the_parties_that_are_here(self, up, home):
        shutil.rmtree(home / "server")
        assert up(self.SERVE, "exit 3").stdout.readline() == "ready\n"
        assert not (home / "server.pid").exists()
