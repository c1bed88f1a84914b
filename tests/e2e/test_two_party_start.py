"""The example's two parties may be started at once, as containers are."""

import json
import socket

from harness import BIN, TIMEOUT


def test_party_1_waits_for_party_2(deploy):
    deployment = deploy("--servers", 2)
    deployment.dealer.start()
    command = [BIN / "darkmatter-two-party", "--home", deployment.home, "--random", 10, "--index"]

    # The first attempt is known to fail, since this takes it and hangs up.
    with socket.create_server(("127.0.0.1", deployment.server.port + 1)) as stand_in:
        stand_in.settimeout(TIMEOUT)
        first = deployment.adopt([*command, 1]).launch()
        stand_in.accept()[0].close()
    second = deployment.adopt([*command, 2]).launch()

    assert first.wait() == 0, first.log
    assert second.wait() == 0, second.log
    assert json.loads(first.output)["evaluations"] == 10
