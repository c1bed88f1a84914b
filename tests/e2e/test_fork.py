"""A client that is used on both sides of a fork."""

import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from signal import SIGHUP

import grpc
import pytest
from harness import TIMEOUT, Deployment, wait_until
from packaged import PROGRAMS, PYTHON_ENVIRONMENT, publish_breached, skip_if_sanitized
from stubs import oprf_grpc

skip_if_sanitized()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("fork")) as deployment:
        stopped = deployment.copy("client")
        stopped.configure("client", server=f"127.0.0.1:{deployment.ports.spare()}")
        stopped.home.rename(deployment.folder / "stopped")
        # A name brings in gRPC's resolver too.
        deployment.configure("client", server=f"localhost:{deployment.server.port}")
        yield publish_breached(deployment).start()


@pytest.mark.parametrize(
    "case",
    [
        "nothing_is_inherited",
        "calls_in_flight_end_well",
        "a_failed_connection_does_not_spoil_the_child",
        "a_subprocess_closes_nothing",
        "another_user_of_grpc_makes_the_child_refuse",
    ],
)
def test_fork(running, case):
    env = PYTHON_ENVIRONMENT | {"DARKMATTER_HOME": "home"}
    command = [sys.executable, PROGRAMS / "forks.py", case]
    subprocess.run(command, env=env, cwd=running.folder, check=True, timeout=TIMEOUT)


@contextmanager
def tickets_shown(deployment):
    """Puts a relay before the server, and gives the list of each lot's ticket as it is spent."""
    tickets = []
    channel = grpc.insecure_channel(deployment.server.address)

    def note(request):
        tickets.extend(ticket.SerializeToString() for ticket in request.bind.tickets)
        return request

    class Relay(oprf_grpc.OprfServicer):
        def Evaluate(self, requests, context):
            token = [item for item in context.invocation_metadata() if item.key == "authorization"]
            return oprf_grpc.OprfStub(channel).Evaluate(map(note, requests), metadata=token)

    relay = grpc.server(ThreadPoolExecutor(32))
    oprf_grpc.add_OprfServicer_to_server(Relay(), relay)
    deployment.configure("client", server=f"127.0.0.1:{relay.add_insecure_port('127.0.0.1:0')}")
    relay.start()
    try:
        yield tickets
    finally:
        relay.stop(0).wait()
        channel.close()


def test_preloaded_gunicorn_shares_no_lot(deployment):
    for party in ("client", "server", "dealer"):
        deployment.configure(party, tls="off")
    inputs = [str(i) for i in range(200)]
    expected = dict(zip(inputs, deployment.start().eval(inputs), strict=True))
    address = f"127.0.0.1:{deployment.ports.spare()}"
    gunicorn = deployment.adopt(
        [sys.executable, "-m", "gunicorn", "--preload", "--workers", 3, "--bind", address]
        + ["--pythonpath", PROGRAMS, "preloaded_app"]
    )
    answers = []

    def ask(_):
        text = inputs[len(answers) % len(inputs)]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{address}/?{text}", timeout=TIMEOUT) as response:
            worker, output = response.read().decode().split()
        assert output == expected[text]
        answers.append(worker)

    def workers_after_more_requests():
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(ask, range(12)))
        return len(set(answers))

    with tickets_shown(deployment) as tickets:
        # gunicorn logs from a signal handler, which can kill it if its standard error is buffered.
        env = {"DARKMATTER_HOME": str(deployment.home), "PYTHONUNBUFFERED": "1"}
        gunicorn.launch(env=PYTHON_ENVIRONMENT | env)
        try:
            wait_until(lambda: "Booting worker" in gunicorn.log or not gunicorn.running)
            wait_until(lambda: workers_after_more_requests() >= 3, "every worker to answer")
            gunicorn.signal(SIGHUP)
            wait_until(lambda: workers_after_more_requests() >= 6, "their successors to answer")
        finally:
            assert gunicorn.stop() == 0
    assert len(set(tickets)) == len(tickets) == 3 + len(answers)
