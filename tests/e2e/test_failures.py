"""Daemons that are restarted, down, stalled, or cannot start."""

import shutil
import signal
import socket

import pytest
from harness import TIMEOUT, fields

PARTIES = ["server", "dealer"]


def hash_password(home):
    return home.run("password", "hash", input="right\n").stdout.strip()


def test_a_record_verifies_after_a_restart_and_after_a_crash(deployment):
    record = hash_password(deployment.start())
    deployment.restart().run("password", "verify", record, input="right\n")
    for daemon in deployment.daemons:
        daemon.kill()
    deployment.start().run("password", "verify", record, input="right\n")
    deployment.run("password", "verify", record, input="wrong\n", code=1)


@pytest.mark.parametrize("party", PARTIES)
def test_a_daemon_that_is_down_is_named_and_is_never_a_wrong_password(deployment, party):
    record, daemon = hash_password(deployment.start()), getattr(deployment, party)
    assert deployment.json("status")["ok"]
    assert deployment.run("--check", program=f"darkmatter-{party}").stderr == ""
    assert daemon.stop() == 0

    verify = "password", "verify", record
    for command, text in (verify, "right"), (verify, "wrong"), (("password", "hash"), "new"):
        result = deployment.run(*command, input=text, code=3)
        assert result.stdout == "" and f"{party} at {daemon.address}" in result.stderr
    assert deployment.eval(["alice"], code=3) == []
    status = deployment.json("status", code=3)
    assert [name for name in PARTIES if not status[name]["ok"]] == [party]
    deployment.run("--check", program=f"darkmatter-{party}", code=3)


def test_a_malformed_record_is_bad_input(service):
    record = hash_password(service)
    for bad in "", record[:-5], record + "$", record.replace("v=1", "v=9"), record + "A" * 4096:
        assert "record" in service.run("password", "verify", bad, input="right", code=2).stderr


@pytest.mark.parametrize("party", PARTIES)
def test_a_stalled_daemon_meets_the_deadline(deployment, party):
    deployment.configure("client", timeout_seconds=1).start()
    getattr(deployment, party).signal(signal.SIGSTOP)
    error = deployment.run("eval", input="alice", code=3).stderr
    assert party in error and "within 1 s" in error


def job_in_progress(deployment):
    job = deployment.spawn("eval")
    job.stdin.write(b"alice\n")
    return job, job.stdout.readline()


def test_a_stall_in_the_middle_of_a_job_meets_the_deadline(deployment):
    job, _ = job_in_progress(
        deployment.start().configure("client", timeout_seconds=1, retry_seconds=0)
    )
    deployment.server.signal(signal.SIGSTOP)
    job.stdin.write(b"bob\n")
    assert job.wait(TIMEOUT) == 3  # although its input is still open
    assert job.stdout.read() == b"" and b"within 1 s" in job.stderr.read()


@pytest.mark.parametrize("party", PARTIES)
def test_a_job_waits_for_a_daemon_that_crashed_to_come_back(deployment, party):
    job, first = job_in_progress(deployment.start())
    getattr(deployment, party).kill()
    job.stdin.write(b"alice\n" * 100)
    deployment.start()
    assert job.communicate(timeout=TIMEOUT) == (first * 100, b"")


def test_a_job_does_not_go_on_under_another_key_of_the_same_name(deployment, deploy):
    job, _ = job_in_progress(deployment.start())
    deployment.server.stop()
    shutil.copytree(
        deploy().home / "server/keys", deployment.home / "server/keys", dirs_exist_ok=True
    )
    deployment.start()
    assert job.communicate(b"alice\n", TIMEOUT)[0] == b""
    assert job.returncode == 3


@pytest.mark.parametrize("party", PARTIES)
def test_a_port_in_use(deployment, party):
    daemon = getattr(deployment, party)
    with socket.create_server(("127.0.0.1", daemon.port), reuse_port=True):
        assert daemon.launch().wait() == 3
    assert daemon.address in daemon.log and "in use" in daemon.log and daemon.output == ""


def test_a_second_server_does_not_share_the_port(deployment):
    assert deployment.start().daemon("server").launch().wait() == 3
    assert deployment.json("status")["ok"]


def test_up_runs_the_service_until_it_is_told_to_stop(deployment):
    up = deployment.spawn("up")
    assert up.stdout.readline() == b"ready\n"
    assert deployment.eval(["alice"]) == deployment.eval(["alice"], "--local")
    up.terminate()
    assert up.wait(TIMEOUT) == 0
    status = deployment.json("status", code=3)
    assert not status["server"]["ok"] and not status["dealer"]["ok"]


def change_a_digit(path, field):
    value = fields(path)[field]
    path.write_text(path.read_text().replace(value, "01"[value[0] == "0"] + value[1:]))


DAMAGE = {
    "altered seed": ("keys/passwords.key", lambda path: change_a_digit(path, "seed")),
    "cut short": ("keys/passwords.key", lambda path: path.write_text(path.read_text()[:-150])),
    "empty": ("keys/passwords.key", lambda path: path.write_text("")),
    "lost key": ("keys/passwords.key", lambda path: path.unlink()),
    "lost folder": ("keys", shutil.rmtree),
    "altered ticket key": ("ticket-key", lambda path: change_a_digit(path, "key")),
    "lost certificate": ("cert.pem", lambda path: path.unlink()),
}


@pytest.mark.parametrize(("file", "damage"), DAMAGE.values(), ids=DAMAGE)
def test_a_server_with_damaged_files_refuses_to_start_and_makes_none(deployment, file, damage):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    folder = deployment.home / "server"
    seed = fields(folder / "keys/passwords.key")["seed"]
    damage(folder / file)
    before = contents()
    assert deployment.server.launch().wait() == 2
    assert (folder / file).stem in deployment.server.log and seed[8:24] not in deployment.server.log
    assert deployment.server.output == "" and contents() == before


def test_a_running_server_keeps_its_keys_while_their_folder_is_damaged(deployment):
    before = deployment.start().eval(["alice"])
    (deployment.home / "server/keys/default.key").write_text("format = darkm")
    assert deployment.eval(["alice"]) == before
    assert "default.key" in deployment.server.log
    assert "default.key" in deployment.run("eval", "--local", code=2).stderr
