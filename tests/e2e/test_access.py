"""Who may use what: tokens, lists of keys, revocation, separate hosts and TLS."""

import shutil
import subprocess

import pytest
from harness import TIMEOUT
from python_rfc9497 import times_base
from stubs import dealer, oprf
from wire import refused


class TestTokens:
    def test_no_call_is_served_without_the_right_one(self, service, client, connect):
        other = connect(service.add_client())
        for party, wrong_party, stream, request in [
            (
                "server-1",
                "dealer",
                client.server.Evaluate,
                oprf.EvaluateRequest(open={"key": "bulk"}),
            ),
            ("dealer", "server-1", client.dealer.Deal, dealer.DealRequest()),
        ]:
            ((header, right),) = client.metadata(party)
            others_token = other.derive("token", party).hex()
            for metadata in [
                [],
                client.metadata(wrong_party),
                [(header, right[:-2])],
                [(header, right.removeprefix("Bearer "))],
                [(header, f"Bearer operator.{others_token}")],
                [(header, right.replace("operator", "nobody"))],
                [(header, right.replace("operator", "../clients/operator"))],
            ]:
                with refused("UNAUTHENTICATED"):
                    list(stream(iter([request]), TIMEOUT, metadata))
            assert len(list(stream(iter([request]), TIMEOUT, [(header, right)]))) == 1
            assert right[-64:] not in service.server.log + service.dealer.log
        with refused("UNAUTHENTICATED"):
            client.server.ListKeys(oprf.ListKeysRequest(), TIMEOUT)
        with refused("UNAUTHENTICATED"):
            client.server.BlindEvaluate(oprf.BlindEvaluateRequest(), TIMEOUT)


class TestListsOfKeys:
    def test_a_client_sees_and_uses_only_its_own(self, service):
        web = service.add_client("--key", "passwords", "--key", "bulk")
        assert {key["name"] for key in web.json("status")["keys"]} == {"passwords", "bulk"}
        assert web.eval(["alice"], "--key", "bulk") == service.eval(["alice"], "--key", "bulk")
        result = web.run("eval", input="alice", code=3)
        assert result.stdout == "" and "may not use key default" in result.stderr

    def test_no_way_of_naming_a_key_gets_round_the_list(self, service, client, connect):
        web = connect(service.add_client("--key", "bulk"))
        key_id = client.open("default").key.id.hex()
        for reference in "default", f"default@{key_id}", f"@{key_id}":
            with refused("PERMISSION_DENIED"):
                web.open(reference)
        with refused("NOT_FOUND"):
            web.open(f"bulk@{key_id}")
        with refused("PERMISSION_DENIED"):
            web.blind_evaluate(service.new_key("--suite", "ristretto255"), times_base(1))

    def test_only_all_keys_covers_a_key_made_later(self, service):
        plain, everything = service.add_client(), service.add_client("--all-keys")
        key = service.new_key()
        assert everything.eval(["a"], "--key", key) == service.eval(["a"], "--key", key, "--local")
        plain.eval(["a"], "--key", key, code=3)
        plain.eval(["a"])


class TestRevocation:
    def test_ends_open_streams_at_both_daemons_even_in_the_middle_of_a_batch(
        self, service, connect
    ):
        home = service.add_client()
        client = connect(home)
        idle, busy = client.open("default"), client.open("default")
        ahead, batch = idle.batch([b""], [b"alice"]), busy.batch([b""], [b"alice"])
        query = batch.query(busy.bind(batch.bind()))

        service.run("client", "revoke", home.name)
        with refused("UNAUTHENTICATED"):
            busy.query(query)
        with refused("UNAUTHENTICATED"):
            idle.bind(ahead.bind())
        with refused("UNAUTHENTICATED"):
            client.deal(idle.order())
        with refused("UNAUTHENTICATED"):
            client.open("default")
        service.eval(["alice"])

    def test_stops_a_running_job(self, service):
        home = service.add_client()
        job = home.spawn("eval")
        job.stdin.write(b"alice\n")
        assert len(job.stdout.readline()) == 65
        service.run("client", "revoke", home.name)
        output, error = job.communicate(b"bob\n", TIMEOUT)
        assert (job.returncode, output) == (3, b"") and b"revoked" in error

    def test_adding_the_name_again_does_not_revive_the_old_secret(self, service, connect):
        home = service.add_client()
        old = home.copy("client")
        session = connect(old).open("default")
        bind = session.batch([b""], [b"alice"]).bind()
        service.run("client", "revoke", home.name)
        shutil.rmtree(home.home, ignore_errors=True)
        service.add_client(name=home.name).eval(["alice"])
        old.eval(["alice"], code=3)
        with refused("UNAUTHENTICATED"):
            session.bind(bind)


def test_administration_with_each_party_on_its_own_host(deployment):
    hosts = {party: deployment.copy(party) for party in ("server", "dealer", "client")}
    for party in hosts:
        shutil.rmtree(deployment.home / party)
    hosts["server"].daemon("server").start()
    hosts["dealer"].daemon("dealer").start()

    def apply(party, serial, code=0):
        (bundle,) = deployment.home.glob(f"bundles/web.{serial}.{party}*.bundle")
        hosts[party].run("apply", bundle, code=code)

    def accepted_by():
        status = web.json("status", code=None)
        return [party for party in ("server", "dealer") if status[party]["ok"]]

    hosts["server"].run("key", "new", "emails")
    web = deployment.add_client("--key", "emails", name="web")
    assert accepted_by() == []
    apply("server", 1)
    assert accepted_by() == ["server"]
    apply("dealer", 1)
    expected = hosts["server"].eval(["alice"], "--key", "emails", "--local")
    assert web.eval(["alice"], "--key", "emails") == expected

    web = web.copy("client")
    deployment.run("client", "revoke", "web")
    assert accepted_by() == ["server", "dealer"]
    apply("server", 2)
    apply("dealer", 2)
    apply("server", 1, code=2)
    assert accepted_by() == []
    assert hosts["client"].eval(["alice"], "--key", "emails") == expected


def with_tls(deployment, mode):
    for party in "server", "dealer", "client":
        deployment.configure(party, tls=mode)
    return deployment


def with_files_of(home, other, *names):
    copy = home.copy("client")
    for name in names:
        shutil.copy(other.home / "client" / name, copy.home / "client")
    return copy


def assert_shut_out(home):
    status = home.json("status", code=3)
    assert not status["server"]["ok"] and not status["dealer"]["ok"]


class TestTls:
    def test_a_client_trusts_only_its_own_authority(self, service, deploy):
        assert_shut_out(with_files_of(service, deploy(), "ca.pem", "cert.pem", "key.pem"))

    def test_a_client_without_it_is_not_served(self, service):
        assert_shut_out(service.copy("client").configure("client", tls="off"))

    def test_mutual_needs_the_clients_own_certificate(self, deployment, deploy, connect):
        web = deployment.add_client().configure("client", tls="mutual")
        expected = with_tls(deployment, "mutual").start().eval(["alice"], "--local")
        assert deployment.eval(["alice"]) == web.eval(["alice"]) == expected
        assert connect(web).open("default").evaluate([b""], [b"alice"])[0].hex() == expected[0]
        deployment.run("--check", program="darkmatter-server")

        assert_shut_out(web.copy("client").configure("client", tls="server"))
        assert_shut_out(with_files_of(web, deployment, "cert.pem", "key.pem"))
        # The same name, under another authority. Our client would not even send that.
        stranger = connect(with_files_of(deployment, deploy(), "cert.pem", "key.pem"))
        with refused("UNAVAILABLE"):
            stranger.list_keys()

    def test_it_can_be_off_on_loopback(self, deployment):
        with_tls(deployment, "off").start()
        assert deployment.eval(["alice"]) == deployment.eval(["alice"], "--local")
        assert_shut_out(deployment.copy("client").configure("client", tls="server"))

    @pytest.mark.parametrize("party", ["server", "dealer"])
    def test_off_beyond_loopback_needs_the_flag(self, deployment, party):
        # In a network namespace of its own, where nothing can reach the daemon.
        isolated = ["unshare", "--map-root-user", "--net"]
        if subprocess.run([*isolated, "true"], capture_output=True).returncode != 0:
            pytest.skip("cannot make a network namespace")
        plain = getattr(deployment, party)
        daemon, everywhere = deployment.adopt(isolated + plain.command), f"0.0.0.0:{plain.port}"

        assert daemon.start("--listen", everywhere).stop() == 0
        deployment.configure(party, tls="off")
        assert daemon.launch("--listen", everywhere).wait() == 2
        deployment.configure(party, listen=everywhere)
        assert daemon.launch().wait() == 2 and "--allow-insecure" in daemon.log
        assert daemon.start("--allow-insecure").stop() == 0
