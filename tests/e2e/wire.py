"""For tests that work on single messages: checking refusals, and a proxy in front of a daemon."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import grpc
import pytest
from python_client import Client
from stubs import dealer_grpc, oprf_grpc


@contextmanager
def refused(code, text=""):
    """The block's call must end with this status instead of a response."""
    with pytest.raises(grpc.RpcError) as caught:
        yield caught
    assert caught.value.code().name == code, caught.value.details()
    assert text in caught.value.details()


def flipped(data, bit):
    changed = bytearray(data)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


class Proxy(ExitStack, oprf_grpc.OprfServicer, dealer_grpc.DealerServicer):
    """Stands in for one daemon, with its certificate. `client` is a Home that goes through it.

    `streams` has the requests of each stream. `alter(response)` may change a response, or raise Cut
    to end the stream as a crash would.
    """

    class Cut(Exception):
        pass

    def __init__(self, deployment, party="server", alter=lambda response: None):
        super().__init__()
        self.streams = []
        self._alter = alter
        self._upstream = self.enter_context(Client(deployment.home / "client"))

        server = grpc.server(ThreadPoolExecutor(16), options=[("grpc.so_reuseport", 0)])
        oprf_grpc.add_OprfServicer_to_server(self, server)
        dealer_grpc.add_DealerServicer_to_server(self, server)
        pair = [(deployment.home / party / name).read_bytes() for name in ("key.pem", "cert.pem")]
        port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
        server.start()
        self.callback(lambda: server.stop(0).wait())
        self.client = deployment.copy("client").configure("client", **{party: f"127.0.0.1:{port}"})

    def received(self, step):
        """Every Open, Bind or Query so far."""
        return [getattr(r, step) for stream in self.streams for r in stream if r.HasField(step)]

    def _relay(self, upstream, requests, context):
        self.streams.append(seen := [])
        try:
            for request in requests:
                seen.append(request)
                response = upstream.call(request)
                self._alter(response)
                yield response
        except self.Cut:
            context.abort(grpc.StatusCode.UNAVAILABLE, "cut")
        finally:
            upstream.close()

    def Evaluate(self, requests, context):
        return self._relay(self._upstream.server_stream(), requests, context)

    def Deal(self, requests, context):
        return self._relay(self._upstream.dealer_stream(), requests, context)

    def BlindEvaluate(self, request, context):
        response = self._upstream.blind_evaluate(
            request.key, request.blinded_elements, request.info
        )
        self._alter(response)
        return response
