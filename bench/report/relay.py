"""Counts the bytes of TCP connections by passing them on."""

import socket
import socketserver
import threading
from contextlib import suppress


class Relay(socketserver.ThreadingTCPServer):
    """Listens on a free loopback port. Its counts are final once it has been stopped."""

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.target = ("127.0.0.1", port)
        self.sent: list[int] = []  # by connection
        self.received: list[int] = []
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


def _pass_on(source: socket.socket, sink: socket.socket, totals: list[int]) -> None:
    total = 0
    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with suppress(OSError):  # A client that is done hangs up abruptly.
        while data := source.recv(1 << 20):
            total += len(data)
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)
    totals.append(total)


class _Connection(socketserver.BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        with socket.create_connection(self.server.target) as daemon:
            back = threading.Thread(
                target=_pass_on, args=(daemon, self.request, self.server.received)
            )
            back.start()
            _pass_on(self.request, daemon, self.server.sent)
            back.join()
