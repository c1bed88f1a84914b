"""The dark matter suites of docs/suites.md."""

import functools
import hashlib
import hmac
import itertools

import numpy as np
import python_rfc9497 as rfc9497
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from python_layouts import from_bits, to_bits

# The exponents of each suite's modulus.
MODULI = {
    "dm256": (256, 10, 5, 2, 0),
    "dm320": (320, 4, 3, 1, 0),
    "hybrid": (320, 4, 3, 1, 0),
    "dm256-circulant": (256, 0),
}
OUTPUT_TRITS = 81


def tag(suite, label):
    return f"darkmatter/v1/{suite}/{label}".encode()


def tagged_hash(suite, label, message):
    return hashlib.sha256(2 * hashlib.sha256(tag(suite, label)).digest() + message).digest()


@functools.cache
class Function:
    """The public parts of a key, which follow from its suite and id."""

    def __init__(self, suite, key_id):
        self.suite = suite
        self.key_id = key_id
        self.n = MODULI[suite][0]
        self.modulus = sum(1 << exponent for exponent in MODULI[suite])
        blocks = range(-(-self.n // 128))
        self.aes_keys = [self.hash("expand", key_id + bytes([i]))[:16] for i in blocks]

        hashes = (self.hash("matrix", key_id + i.to_bytes(4, "big")) for i in itertools.count())
        digits = (b // 3**i % 3 for block in hashes for b in block if b < 243 for i in range(5))
        drawn = np.fromiter(digits, int, OUTPUT_TRITS * (self.n - OUTPUT_TRITS))
        self.B = np.hstack([np.eye(OUTPUT_TRITS, dtype=int), drawn.reshape(OUTPUT_TRITS, -1)])

    def hash(self, label, message):
        return tagged_hash(self.suite, label, message)

    def digest(self, tweak, data):
        """d."""
        return self.hash("input", len(tweak).to_bytes(2, "big") + tweak + data)

    def expand(self, digests):
        """The rows x."""
        z = np.array([list(d[:16]) for d in digests], np.uint8)
        ciphers = (Cipher(algorithms.AES(key), modes.ECB()).encryptor() for key in self.aes_keys)
        blocks = [to_bits(aes.update(z.tobytes()), 128) ^ to_bits(z, 128) for aes in ciphers]
        return np.hstack(blocks)[:, : self.n]

    def multiply(self, factor, rows):
        """factor·row for each row. The map is linear, so rows of tags give the product's tags."""
        shifted = int.from_bytes(from_bits(factor), "little")
        shifts = b""
        for _ in range(self.n):
            shifts += shifted.to_bytes(self.n // 8, "little")
            shifted = min(shifted << 1, shifted << 1 ^ self.modulus)
        matrix = to_bits(shifts, self.n)  # row i is factor·X^i
        return np.array([np.bitwise_xor.reduce(row[:, None] * matrix) for row in rows])

    def multiply_groups(self, factors, rows):
        """Splits the rows evenly among the factors."""
        return np.vstack(list(map(self.multiply, factors, np.split(rows, len(factors)))))

    def compress(self, rows):
        """B·row over Z3, for each row."""
        return rows @ self.B.T % 3

    def output(self, d, y, c=b""):
        return self.hash("output", d + from_bits(y == 1) + from_bits(y == 2) + c)


class Key:
    """The whole function, from one seed. A client has no use for this."""

    def __init__(self, suite, seed):
        self.suite = suite
        self.seed = seed
        key_id = tagged_hash(suite, "key-id", self.derive("id", b"")[:32])[:8]
        self.function = Function(suite, key_id)

    def derive(self, label, tweak):
        return hmac.digest(self.seed, tag(self.suite, label) + b"\0" + tweak, "sha512")

    def K(self, tweak):
        (bits,) = to_bits(self.derive("key", tweak)[: self.function.n // 8], self.function.n)
        if self.suite == "dm256-circulant" and bits.sum() % 2 == 0:
            bits[0] ^= 1
        return bits

    def evaluate(self, tweak, inputs):
        f = self.function
        digests = [f.digest(tweak, data) for data in inputs]
        ys = f.compress(f.multiply(self.K(tweak), f.expand(digests)))
        scalar = int.from_bytes(self.derive("scalar", tweak), "little")
        return [
            f.output(d, y, rfc9497.evaluate(scalar, d) if self.suite == "hybrid" else b"")
            for d, y in zip(digests, ys, strict=True)
        ]
