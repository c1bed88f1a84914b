"""Randomness is used once, and the daemons refuse tickets and messages that are not right."""

import hmac
import os

import grpc
import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from harness import fields
from python_client import TIMEOUT, Batch
from python_layouts import from_bits
from stubs import common, oprf
from wire import Proxy, flipped, refused

KEYS = ["bulk", "default", "passwords"]


def one_batch(session):
    """Under a tweak of its own, which no quota has seen."""
    return session.batch([os.urandom(16)], [b"alice"])


def rows(messages, field, size):
    data = b"".join(getattr(message, field) for message in messages)
    return [data[i : i + size] for i in range(0, len(data), size)]


def all_differ(items, count):
    return len(items) == len(set(items)) == count


class TestOurClient:
    @pytest.mark.parametrize("key", KEYS)
    def test_one_input_never_looks_the_same_to_the_server(self, service, client, key):
        tweak, secret, responses = os.urandom(8), b"correct horse battery staple", []
        with Proxy(service, alter=responses.append) as proxy:
            flags = "--key", key, "--tweak-hex", tweak.hex()
            outputs = proxy.client.eval([secret] * 2, *flags) + proxy.client.eval([secret], *flags)
        assert outputs == service.eval([secret] * 3, *flags, "--local")

        f = client.open(key).function
        binds, queries = proxy.received("bind"), proxy.received("query")
        assert all_differ(rows(queries, "masked_inputs", f.n // 8), 3)
        assert all_differ(rows([r.bound for r in responses], "masked_keys", f.n // 8), 2)
        assert all_differ(rows([r.answer for r in responses], "masked_products", f.n // 8), 3)
        assert all_differ(rows(queries, "blinded_elements", 32), 3 if key == "passwords" else 0)
        witness_blocks = {"bulk": 0, "default": 21, "passwords": 31}[key]
        assert all_differ(rows(binds, "masked_witness", 16), 3 * witness_blocks)

        traffic = b"".join(message.SerializeToString() for message in binds + queries)
        d = f.digest(tweak, secret)
        for private in secret, d[:16], from_bits(f.expand([d]))[:16], bytes.fromhex(outputs[0]):
            assert private not in traffic

    def test_a_long_job_uses_no_mask_twice(self, service):
        with Proxy(service) as proxy:
            assert len(set(proxy.client.eval(["alice"] * 30000, "--key", "bulk"))) == 1
        tickets = [bind.tickets[0].sealed for bind in proxy.received("bind")]
        assert len(tickets) == len(set(tickets)) > 4
        assert all_differ(rows(proxy.received("query"), "masked_inputs", 32), 30000)

    @pytest.mark.parametrize("step", ["bound", "answer"])
    def test_it_retries_only_on_a_new_stream_with_a_new_lot(self, service, step):
        seen = []

        def cut_the_second(response):
            seen.append(response.WhichOneof("step"))
            if seen[-1] == step and seen.count(step) == 2:
                raise Proxy.Cut

        with Proxy(service, alter=cut_the_second) as proxy:
            job = proxy.client.spawn("eval")
            job.stdin.write(b"alice\n")
            first = job.stdout.readline()
            assert job.communicate(b"alice\n", TIMEOUT) == (first, b"")
        terms = [common.TicketTerms.FromString(b.tickets[0].terms) for b in proxy.received("bind")]
        assert all_differ([t.lot_id for t in terms], 3)
        assert terms[2].order.server_nonces != terms[1].order.server_nonces
        assert all_differ(rows(proxy.received("bind"), "masked_witness", 336), 3)


class TestUseOnce:
    @pytest.mark.parametrize("key", KEYS)
    @pytest.mark.parametrize("answered", [False, True])
    def test_a_key_mask_serves_one_bind(self, client, key, answered):
        session = client.open(key)
        batch = one_batch(session)
        bind = batch.bind()
        bound = session.bind(bind)
        if answered:
            session.query(batch.query(bound))
        bind.tweaks[0] = b"another"
        with refused("PERMISSION_DENIED", "replayed"):
            session.bind(bind)

    @pytest.mark.parametrize("key", KEYS)
    def test_a_lot_serves_one_query_even_if_some_of_it_is_left(self, client, key):
        session = client.open(key)
        batch = Batch(session.function, session.fetch(session.order(1, 2)), [b"left"], [b"alice"])
        query = batch.query(session.bind(batch.bind()))
        session.query(query)
        with refused("FAILED_PRECONDITION", "out of order"):
            session.query(query)

    def test_an_order_placed_twice_gets_new_randomness_and_only_one_lot_is_taken(self, client):
        session = client.open("bulk")
        order = session.order()
        first, second = (Batch(session.function, session.fetch(order), [b""], [b""]) for _ in "12")
        assert first.lot.seed != second.lot.seed
        session.answer(first)
        with refused("PERMISSION_DENIED", "replayed"):
            session.bind(second.bind())

    def test_a_lot_that_was_skipped_is_lost(self, client):
        session = client.open("bulk")
        first, second = one_batch(session), one_batch(session)
        session.answer(second)
        with refused("PERMISSION_DENIED", "out of order"):
            session.bind(first.bind())

    def test_a_restart_does_not_revive_a_ticket(self, deployment, connect):
        batch = one_batch(session := connect(deployment.start()).open("bulk"))
        session.answer(batch)
        session.client.close()
        with refused("PERMISSION_DENIED", "another stream"):
            connect(deployment.restart()).open("bulk").bind(batch.bind())


class TestTickets:
    def test_another_streams(self, client):
        with refused("PERMISSION_DENIED", "another stream"):
            client.open("bulk").bind(one_batch(client.open("bulk")).bind())

    def test_another_clients(self, service, client, connect):
        session = client.open("bulk")
        (lot,) = connect(service.add_client("--key", "bulk")).deal(session.order()).lots
        with refused("PERMISSION_DENIED", "another client"):
            session.bind(oprf.Bind(tickets=lot.tickets, tweaks=[b""], evaluations=1))

    @pytest.mark.parametrize("field", ["terms", "sealed"])
    def test_altered(self, client, field):
        for position in 0, 0.25, 0.5, 0.75, 1:
            session = client.open("bulk")
            bind = one_batch(session).bind()
            data = getattr(bind.tickets[0], field)
            setattr(bind.tickets[0], field, flipped(data, int(position * (8 * len(data) - 1))))
            with refused("PERMISSION_DENIED", "ticket"):
                session.bind(bind)

    @pytest.mark.parametrize(
        ("key", "field", "value", "text"),
        [
            ("bulk", "suite", common.SUITE_DM256_CIRCULANT, "dm256-circulant"),
            ("passwords", "suite", common.SUITE_DM320, "dm320"),
            ("default", "policy", common.POLICY_TRUSTED, "trusted"),
            ("bulk", "policy", common.POLICY_CHECKED, "checked"),
        ],
    )
    def test_for_another_kind_of_key(self, client, key, field, value, text):
        session = client.open(key)
        order = session.order()
        setattr(order, field, value)
        (lot,) = client.deal(order).lots
        with refused("PERMISSION_DENIED", text):
            session.bind(oprf.Bind(tickets=lot.tickets, tweaks=[b""], evaluations=1))

    def test_for_another_flow_or_from_another_dealer(self, service, client):
        """The test seals these, so the server's check is reached whatever a dealer allows."""

        def bind(ticket_key, flow):
            session = client.open("bulk")
            order = session.order()
            order.flow = flow
            terms = common.TicketTerms(order=order, client="operator", lot_id=os.urandom(16))
            terms, salt = terms.SerializeToString(), os.urandom(24)
            key = hmac.digest(ticket_key, b"darkmatter/v1/seal/ticket\0" + salt, "sha256")
            sealed = salt + AESGCM(key).encrypt(bytes(12), os.urandom(32), terms)
            ticket = common.Ticket(terms=terms, sealed=sealed)
            return session.bind(oprf.Bind(tickets=[ticket], tweaks=[b""], evaluations=1))

        ticket_key = bytes.fromhex(fields(service.home / "dealer/ticket-key")["key"])
        assert len(bind(ticket_key, common.FLOW_ONE_SERVER).masked_keys) == 32
        with refused("PERMISSION_DENIED", "ticket"):
            bind(flipped(ticket_key, 0), common.FLOW_ONE_SERVER)
        for flow in {*common.Flow.values(), 99} - {common.FLOW_ONE_SERVER}:
            with pytest.raises(grpc.RpcError, match="flow|nonce"):
                bind(ticket_key, flow)


def with_field(message, field, value):
    message.ClearField(field)
    message.MergeFrom(type(message)(**{field: value}))
    return message


def resized(message, field, change):
    data = getattr(message, field)
    return with_field(message, field, data[:change] if change < 0 else data + bytes(change))


class TestMalformedMessages:
    @pytest.mark.parametrize(
        ("key", "field", "value"),
        [
            ("bulk", "tickets", []),
            ("bulk", "tweaks", []),
            ("bulk", "tweaks", [b"a", b"b"]),
            ("bulk", "tweaks", [bytes(1025)]),
            ("bulk", "evaluations", 0),
            ("bulk", "evaluations", 2),
            ("bulk", "evaluations", 2**32 - 1),
            ("bulk", "masked_witness", bytes(336)),
            ("default", "masked_witness", b""),
            ("default", "masked_witness", bytes(335)),
            ("default", "masked_witness", bytes(2 * 336)),
        ],
        ids=lambda value: repr(value)[:16],
    )
    def test_bind(self, client, key, field, value):
        session = client.open(key)
        with refused("INVALID_ARGUMENT"):
            session.bind(with_field(one_batch(session).bind(), field, value))

    @pytest.mark.parametrize(
        ("key", "field", "change"),
        [("bulk", "masked_inputs", change) for change in (-32, -1, 1, 32)]
        + [("bulk", "proof", 48), ("bulk", "blinded_elements", 32)]
        + [("default", "proof", change) for change in (-48, -1, 1)]
        + [("passwords", "blinded_elements", change) for change in (-32, -1, 32)],
    )
    def test_query_of_the_wrong_length(self, client, key, field, change):
        session = client.open(key)
        batch = one_batch(session)
        query = batch.query(session.bind(batch.bind()))
        with refused("INVALID_ARGUMENT", field.replace("_", " ")):
            session.query(resized(query, field, change))

    @pytest.mark.parametrize("element", [bytes(32), b"\xff" * 32], ids=["identity", "invalid"])
    def test_hybrid_query_with_a_bad_element(self, client, element):
        session = client.open("passwords")
        batch = one_batch(session)
        query = batch.query(session.bind(batch.bind()))
        with refused("INVALID_ARGUMENT", "element"):
            session.query(with_field(query, "blinded_elements", element))

    @pytest.mark.parametrize(
        "steps", [["bind"], ["query"], [None], ["open", "open"], ["open", "query"], ["open", None]]
    )
    def test_out_of_order(self, client, steps):
        def request(step):
            fields = {"key": "default"} if step == "open" else {}
            return oprf.EvaluateRequest(**{step: fields} if step else {})

        stream = client.server_stream()
        for step in steps[:-1]:
            stream.call(request(step))
        with refused("FAILED_PRECONDITION", "out of order"):
            stream.call(request(steps[-1]))

    @pytest.mark.parametrize(
        ("field", "value"),
        [
            ("server_nonces", []),
            ("server_nonces", [bytes(31)]),
            ("server_nonces", [bytes(32)] * 2),
            ("client_nonce", bytes(15)),
            ("serial", 0),
            ("serial", 2**64 - 1),
            ("suite", common.SUITE_RISTRETTO255),
            ("suite", 99),
            ("policy", common.POLICY_UNSPECIFIED),
            ("flow", 99),
            ("key_masks", 0),
            ("evaluations_per_mask", 0),
            ("evaluations_per_mask", 2**32 - 1),
        ],
        ids=lambda value: repr(value)[:20],
    )
    def test_order(self, client, field, value):
        order = with_field(client.open("bulk").order(), field, value)
        with refused("INVALID_ARGUMENT"):
            client.deal(order)

    @pytest.mark.parametrize(
        ("party", "name", "method"),
        [("server", "server-1", "Oprf/Evaluate"), ("dealer", "dealer", "Dealer/Deal")],
    )
    @pytest.mark.parametrize(
        "data",
        # Parsed, the last two would be many times their size: empty groups, and unknown fields.
        [b"\xff" * 9, b"\x7b\x7c" * 1000, b"\x7a\x00" * 100000],
        ids=["garbage", "groups", "fields"],
    )
    def test_bytes_that_are_no_message(self, client, party, name, method, data):
        call = client.connect(party).stream_stream(f"/darkmatter.v1.{method}")
        with refused("INVALID_ARGUMENT"):
            list(call(iter([data]), TIMEOUT, client.metadata(name)))


class TestBadAnswers:
    """Our client exits 3 and prints no output when a daemon's response is malformed."""

    @staticmethod
    def refusal(service, party, key, alter):
        with Proxy(service, party, alter) as proxy:
            flags = "--key", key, "--tweak-hex", os.urandom(8).hex()
            result = proxy.client.run("eval", *flags, input="alice", code=3)
        assert result.stdout == ""
        assert party in result.stderr
        return result.stderr

    @pytest.mark.parametrize(
        ("key", "step", "field", "change"),
        [
            ("bulk", "bound", "masked_keys", -1),
            ("default", "bound", "challenge", -32),
            ("bulk", "answer", "masked_products", 32),
            ("bulk", "answer", "output_shares", -5),
            ("passwords", "answer", "evaluated_elements", -32),
        ],
    )
    def test_wrong_length(self, service, key, step, field, change):
        def alter(response):
            if response.HasField(step):
                resized(getattr(response, step), field, change)

        assert field.split("_")[-1] in self.refusal(service, "server", key, alter)

    @pytest.mark.parametrize(
        "packing",
        [(b"\1" + bytes(3)) * 5, bytes(19) + b"\x80"],
        ids=["out of range", "in the padding"],
    )
    def test_bad_trit(self, service, packing):
        def alter(response):
            if response.HasField("answer"):
                response.answer.output_shares = packing

        assert "output shares" in self.refusal(service, "server", "bulk", alter)

    def test_another_key_than_was_asked_for(self, service):
        def alter(response):
            response.opened.key.name = "bulk"

        assert "another key" in self.refusal(service, "server", "default", alter)

    def test_an_altered_lot(self, service):
        def alter(response):
            for lot in response.lots:
                lot.sealed = flipped(lot.sealed, 8 * 60)

        self.refusal(service, "dealer", "bulk", alter)

    def test_a_lot_replayed_from_an_earlier_run(self, service):
        lots = []

        def replay(response):
            for lot in response.lots:
                lots.append(lot)
                lot.CopyFrom(lots[0])

        with Proxy(service, "dealer", replay) as proxy:
            proxy.client.eval(["alice"], "--key", "bulk")
        self.refusal(service, "dealer", "bulk", replay)
