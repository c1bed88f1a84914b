"""A client of RFC 9497, ristretto255-SHA512, on libsodium's group. Scalars are integers."""

import ctypes
import ctypes.util
import functools
import hashlib
import secrets

OPRF, VOPRF, POPRF = range(3)
ORDER = 2**252 + 27742317777372353535851937790883648493

_sodium = ctypes.CDLL(ctypes.util.find_library("sodium"))


def _group(operation, *arguments):
    element = ctypes.create_string_buffer(32)
    if getattr(_sodium, f"crypto_{operation}")(element, *arguments) != 0:
        raise ValueError("not an element, or the identity")
    return element.raw


def times(scalar, element):
    return _group("scalarmult_ristretto255", (scalar % ORDER).to_bytes(32, "little"), element)


def times_base(scalar):
    return _group("scalarmult_ristretto255_base", (scalar % ORDER).to_bytes(32, "little"))


def add(*elements):
    return functools.reduce(functools.partial(_group, "core_ristretto255_add"), elements)


def split(data):
    return [data[i : i + 32] for i in range(0, len(data), 32)]


def _framed(*parts):
    return b"".join(len(part).to_bytes(2, "big") + part for part in parts)


def _context(mode):
    return b"OPRFV1-" + bytes([mode]) + b"-ristretto255-SHA512"


def _expand(message, domain):
    """RFC 9380's expand_message_xmd, for 64 bytes."""
    domain += bytes([len(domain)])
    first = hashlib.sha512(bytes(128) + message + b"\0\x40\0" + domain).digest()
    return hashlib.sha512(first + b"\1" + domain).digest()


def _to_group(mode, data):
    return _group("core_ristretto255_from_hash", _expand(data, b"HashToGroup-" + _context(mode)))


def _to_scalar(mode, data, label=b"HashToScalar-"):
    return int.from_bytes(_expand(data, label + _context(mode)), "little") % ORDER


def _info_scalar(info):
    return _to_scalar(POPRF, b"Info" + _framed(info))


def _output(mode, data, info, element):
    parts = (data, info, element) if mode == POPRF else (data, element)
    return hashlib.sha512(_framed(*parts) + b"Finalize").digest()


def _verify(mode, key, bases, powers, proof):
    """VerifyProof: each of `powers` is to its base as `key` is to the generator."""
    seed = hashlib.sha512(_framed(key, b"Seed-" + _context(mode))).digest()
    weights = [
        _to_scalar(mode, _framed(seed) + i.to_bytes(2, "big") + _framed(*pair) + b"Composite")
        for i, pair in enumerate(zip(bases, powers, strict=True))
    ]
    m, z = add(*map(times, weights, bases)), add(*map(times, weights, powers))
    c, s = (int.from_bytes(half, "little") for half in split(proof))
    t2, t3 = add(times_base(s), times(c, key)), add(times(s, m), times(c, z))
    if _to_scalar(mode, _framed(key, m, z, t2, t3) + b"Challenge") != c:
        raise ValueError("the proof is false")


def derive_key(mode, seed, info):
    return _to_scalar(mode, seed + _framed(info) + b"\0", b"DeriveKeyPair")


def evaluate(key, data, mode=OPRF, info=b""):
    """The output, as the key's holder computes it."""
    scalar = pow(key + _info_scalar(info), -1, ORDER) if mode == POPRF else key
    return _output(mode, data, info, times(scalar, _to_group(mode, data)))


class Blinding:
    """Blind and Finalize, for one batch."""

    def __init__(self, inputs, mode=OPRF, blinds=None):
        self.inputs = inputs
        self.mode = mode
        self.blinds = blinds or [1 + secrets.randbelow(ORDER - 1) for _ in inputs]
        self.elements = b"".join(map(times, self.blinds, (_to_group(mode, x) for x in inputs)))

    def finalize(self, evaluated, proof=b"", public_key=b"", info=b""):
        blinded, evaluated = split(self.elements), split(evaluated)
        if self.mode == VOPRF:
            _verify(VOPRF, public_key, blinded, evaluated, proof)
        elif self.mode == POPRF:
            tweaked_key = add(times_base(_info_scalar(info)), public_key)
            _verify(POPRF, tweaked_key, evaluated, blinded, proof)
        return [
            _output(self.mode, data, info, times(pow(blind, -1, ORDER), element))
            for data, blind, element in zip(self.inputs, self.blinds, evaluated, strict=True)
        ]
