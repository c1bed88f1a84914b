"""What the first server of a split key does with single messages that are not as they should be."""

import hashlib
import os

import pytest
from harness import Deployment
from python_client import Client
from stubs import common, oprf
from wire import Proxy, flipped, refused


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("two"), "--servers", 2) as deployment:
        yield deployment.start()


class Meddler(Proxy):
    """A proxy that lets `change(request)` alter what the real client sends."""

    def __init__(self, deployment, change):
        self._change = change
        super().__init__(deployment)

    def Evaluate(self, requests, context):
        def changed():
            for request in requests:
                self._change(request)
                yield request

        try:
            yield from super().Evaluate(changed(), context)
        except Exception as error:
            context.abort(error.code(), error.details())


def swap_tickets(bind):
    bind.tickets.reverse()


def alter_corrections(bind):
    bind.tickets[0].sealed = flipped(bind.tickets[0].sealed, 8 * 150)


def alter_tweak(bind):
    bind.tweaks[0] = b"another"


def alter_second_letter(bind):
    bind.letters[1].sealed = flipped(bind.letters[1].sealed, 8 * 30)


def drop_second_letter(bind):
    del bind.letters[1]


def pose_as_a_server(bind):
    bind.letters[1].sender = 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (swap_tickets, "ticket was altered"),
        (alter_corrections, "ticket was altered"),
        (alter_tweak, "disagree on the key, the tweaks or the batch"),
        (alter_second_letter, "letter was altered"),
        (drop_second_letter, "server 2"),
        (pose_as_a_server, "sent a letter from party 1"),
    ],
)
def test_an_altered_bind_is_refused(two, change, words):
    with Meddler(two, lambda r: r.HasField("sealed_bind") and change(r.sealed_bind)) as proxy:
        result = proxy.client.run("eval", input="alice", code=3)
    assert words in result.stderr and not result.stdout


def test_a_batch_cannot_be_replayed(two):
    with Meddler(two, lambda request: None) as proxy:
        proxy.client.eval(["alice"])
    (opening, bind, _) = proxy.streams[0]
    with Client(two.home / "client") as client, refused("PERMISSION_DENIED", "another stream"):
        stream = client.server_stream()
        stream.call(opening)
        stream.call(bind)


@pytest.mark.parametrize("flags", [[], ["--public-input"]], ids=["private", "public"])
def test_inputs_and_outputs_are_sealed_inside_tls(two, flags):
    responses = []
    with Proxy(two, alter=lambda r: responses.append(r.SerializeToString())) as proxy:
        (output,) = proxy.client.eval(["alice@example.com"], *flags)
    seen = b"".join(responses + [r.SerializeToString() for r in proxy.streams[0]])
    assert len(responses) == 3
    assert b"alice@example.com" not in seen and bytes.fromhex(output) not in seen


def test_a_server_cannot_make_a_client_show_its_inputs(two):
    def claim_public(response):
        response.opened.flow = common.FLOW_SPLIT_PUBLIC

    with Proxy(two, alter=claim_public) as proxy:
        proxy.client.run("eval", input="alice", code=3)
    assert not proxy.received("sealed_bind")


def test_steps_out_of_order_are_refused(two):
    with Client(two.home / "client") as client:
        hashes = [hashlib.sha256(client.derive("token", "server-2")).digest()]
        opening = oprf.Open(key="bulk", client_nonce=os.urandom(16), token_hashes=hashes)
        for step in [{"sealed_query": oprf.SealedQuery()}, {"bind": oprf.Bind()}]:
            stream = client.server_stream()
            assert len(stream.call(oprf.EvaluateRequest(open=opening)).opened.nonces) == 2
            with refused("FAILED_PRECONDITION", "out of order"):
                stream.call(oprf.EvaluateRequest(**step))


def test_the_second_server_does_not_serve_clients(two):
    home = two.copy("client").configure("client", server=two.servers[1].address)
    assert not home.run("eval", input="alice", code=3).stdout
