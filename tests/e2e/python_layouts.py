"""The layouts and seed streams of docs/protocol.md. Bits and trits are arrays of rows."""

import hmac

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM


def to_bits(data, width):
    rows = np.frombuffer(data, np.uint8).reshape(-1, (width + 7) // 8)
    return np.unpackbits(rows, axis=1, count=width, bitorder="little")


def from_bits(bits):
    return np.packbits(bits, axis=-1, bitorder="little").tobytes()


def pack_trits(trits):
    def thirds(plane):
        data = from_bits(plane)
        return to_bits(data + bytes(-len(data) % 3), 8).reshape(3, -1)

    a, b, c = thirds(trits == 1) + 2 * thirds(trits == 2)
    ones = np.ones_like(a, bool)
    planes = np.select(
        [c < 2, a < 2, a == 2],
        [
            np.array([a == 1, a == 2, b == 1, b == 2, c == 1]),
            np.array([ones, ones, b == 1, b == 2, a == 1]),
            np.array([b == 1, b == 2, ones, ones, ~ones]),
        ],
    )
    return from_bits(planes)


def unpack_trits(data, rows, width):
    p0, p1, p2, p3, p4 = to_bits(data, 8).reshape(5, -1)
    first, second = p0 + 2 * p1, p2 + 2 * p3
    twos = np.full_like(p4, 2)
    thirds = np.select(
        [first == 3, second == 3],
        [np.array([p4, second, twos]), np.array([twos, first, twos])],
        np.array([first, second, p4]),
    )
    stride = (width + 7) // 8 * 8
    trits = thirds.reshape(-1)[: rows * stride].reshape(rows, stride)[:, :width]
    if trits.max() > 2 or pack_trits(trits) != data:
        raise ValueError("not a packing of trits")
    return trits


def unseal(key, purpose, associated_data, sealed):
    salt, ciphertext = sealed[:24], sealed[24:]
    message_key = hmac.digest(key, b"darkmatter/v1/seal/" + purpose + b"\0" + salt, "sha256")
    return AESGCM(message_key).decrypt(bytes(12), ciphertext, associated_data)


def stream_bytes(seed, stream, size):
    counter = stream.to_bytes(8, "big") + bytes(8)
    return Cipher(algorithms.AES(seed), modes.CTR(counter)).encryptor().update(bytes(size))


def stream_words(seed, stream, count):
    return np.frombuffer(stream_bytes(seed, stream, 8 * count), "<u8")


def stream_bits(seed, stream, rows, width):
    return to_bits(stream_bytes(seed, stream, rows * width // 8), width)


def stream_trits(seed, stream, rows, width):
    words = stream_bits(seed, stream, 2 * (rows * width // 32 + 8), 64)  # more than enough
    digits = (words[0::2] + 2 * words[1::2]).reshape(-1)
    return digits[digits < 3][: rows * width].reshape(rows, width)
