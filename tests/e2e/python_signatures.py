"""Deterministic signing in the dm schemes, as docs/signatures.md words it and with no shortcuts."""

import hashlib

import numpy as np
from python_layouts import from_bits, stream_bits, stream_trits, to_bits

# By scheme byte: the function's (n, m, t), and (N, M, τ).
SCHEMES = {
    0x41: (128, 453, 81, 16, 250, 36),
    0x42: (128, 453, 81, 64, 343, 27),
    0x45: (256, 906, 162, 16, 604, 68),
}


def planes(trits):
    return from_bits(trits == 1) + from_bits(trits == 2)


def pack(trits):
    return bytes(np.pad(trits, (0, -len(trits) % 5)).reshape(-1, 5).dot([1, 3, 9, 27, 81]).tolist())


def draw_trits(data, count):
    p0, p1, p2, p3, p4 = to_bits(data, 64).reshape(-1, 5, 64).transpose(1, 0, 2)
    first, second, two = p0 + 2 * p1, p2 + 2 * p3, np.full_like(p4, 2)
    abc = np.where(
        first == 3,
        [p4, second, two],
        np.where(second == 3, [two, first, two], [first, second, p4]),
    )
    valid = (second < 3) | ((first < 3) & (p4 == 0))
    return abc.transpose(1, 0, 2)[valid[:, None].repeat(3, 1)][:count]


class Tree:
    def __init__(self, leaves):
        self.first = (1 << (leaves - 1).bit_length()) - 1
        self.end = self.first + leaves
        self.nodes = {node for leaf in range(leaves) for node in self.path(leaf)}
        self.parents = sorted(node for node in self.nodes if node < self.first)

    def path(self, leaf):
        number = self.first + leaf + 1
        return [(number >> height) - 1 for height in range(number.bit_length())]

    def seeds_to_reveal(self, hidden):
        revealed = []
        for level in list(zip(*map(self.path, hidden), strict=True))[:-1]:
            siblings = (((node + 1) ^ 1) - 1 for node in level)
            revealed += [node for node in siblings if node in self.nodes and node not in level]
        return [2 * j + 1 if 2 * j + 2 == self.end else j for j in dict.fromkeys(revealed)]

    def digests_to_reveal(self, opened):
        known = {node for leaf in opened for node in self.path(leaf)}
        paths = (self.path(leaf) for leaf in range(self.end - self.first) if leaf not in opened)
        return dict.fromkeys([node for node in path if node not in known][-1] for path in paths)


class Signer:
    def __init__(self, secret_key):
        self.n, self.m, t, self.parties, self.instances, self.opened = SCHEMES[secret_key[1]]
        self.s = self.n // 8
        self.x = secret_key[2 : 2 + self.s]
        self.public_key = secret_key[:2] + secret_key[2 + self.s :]
        tag = hashlib.sha256(f"darkmatter/v1/owf-{self.n}/matrices".encode()).digest()
        tape = hashlib.sha256(2 * tag + self.public_key[2:34]).digest()
        self.a = stream_bits(tape, 16, self.m, self.n).astype(int)
        self.b = stream_trits(tape, 17, t, -(-self.m // 64) * 64)[:, : self.m].astype(int)
        self.y = self.times_b(self.times_a(to_bits(self.x, self.n)[0]))
        assert pack(self.y) == self.public_key[34:]

    def times_a(self, bits):
        return self.a @ bits % 2

    def times_b(self, trits):
        return trits @ self.b.T % 3

    def hash(self, prefix, *parts, size=None):
        data = b"".join(p.to_bytes(2, "little") if isinstance(p, int) else p for p in parts)
        shake = hashlib.shake_128 if self.s == 16 else hashlib.shake_256
        return shake(bytes([prefix]) + data).digest(size or 2 * self.s)

    def grow(self, prefix, tree, root, salt, t):
        seeds = {0: root}
        for j in tree.parents:
            both = self.hash(prefix, seeds[j], salt, t, j)
            seeds[2 * j + 1], seeds[2 * j + 2] = both[: self.s], both[self.s :]
        return seeds

    def instance(self, tree, seed, salt, t):
        """P_t, O_t, and a function from the hidden party to the instance's opening."""
        s, last = self.s, self.parties - 1
        seeds = self.grow(0x13, tree, seed, salt, t)
        size = 3 * s + 40 * (self.m // 75)
        tapes = [self.hash(0x14, seeds[last + i], salt, t, i, size=size) for i in range(last + 1)]
        mask = np.bitwise_xor.reduce([to_bits(tape[2 * s : 3 * s], self.n)[0] for tape in tapes])
        r = np.array([draw_trits(tape[3 * s :], self.m) for tape in tapes], int)
        r[last] = (self.times_a(mask) - r[:last].sum(0)) % 3
        commitments = [tape[: 2 * s] for tape in tapes[:last]]
        commitments.append(self.hash(0x15, seeds[2 * last], planes(r[last]), salt, t, last))

        masked = to_bits(self.x, self.n)[0] ^ mask
        w = self.times_a(masked)
        shares = r + w * r
        shares[last] += w
        y = self.times_b(shares)
        assert (y.sum(0) % 3 == self.y).all()

        def opening(hidden):
            revealed = b"".join(seeds[j] for j in tree.seeds_to_reveal([hidden]))
            aux = pack(r[last]) if hidden != last else b""
            return revealed + aux + from_bits(masked) + commitments[hidden]

        online = self.hash(0x17, from_bits(masked), *map(planes, y), salt, t)
        return self.hash(0x16, *commitments, salt, t), online, opening

    def draw(self, h, bound, distinct):
        width, drawn = (bound - 1).bit_length(), []
        while len(drawn) < self.opened:
            bits = "".join(f"{byte:08b}" for byte in h)
            for at in range(0, len(bits) - width + 1, width):
                number = int(bits[at : at + width][::-1], 2)
                if number < bound and not (distinct and number in drawn):
                    drawn.append(number)
            h = self.hash(0x1A, h)
        return drawn[: self.opened], h

    def sign(self, message):
        digest = self.hash(0x10, self.public_key, message)
        coins = self.hash(0x11, self.x, digest, self.public_key, self.n, size=32 + self.s)
        salt, tree, party_tree = coins[:32], Tree(self.instances), Tree(self.parties)
        seeds = self.grow(0x12, tree, coins[32:], salt, 0)
        runs = (
            self.instance(party_tree, seeds[tree.first + t], salt, t) for t in range(self.instances)
        )
        preprocessing, online, openings = zip(*runs, strict=True)
        merkle = dict(enumerate(online, tree.first))
        for j in reversed(tree.parents):
            right = merkle.get(2 * j + 2, bytes(2 * self.s) if 2 * j + 2 < tree.end else b"")
            merkle[j] = self.hash(0x18, merkle[2 * j + 1], right, salt, j)

        h = self.hash(0x19, *preprocessing, merkle[0], salt, self.public_key, digest)
        opened, rest = self.draw(h, self.instances, distinct=True)
        hidden, _ = self.draw(rest, self.parties, distinct=False)
        parts = [self.public_key[:2], h, salt]
        parts += [seeds[j] for j in tree.seeds_to_reveal(opened)]
        parts += [merkle[j] for j in tree.digests_to_reveal(opened)]
        parts += [openings[t](party) for t, party in sorted(zip(opened, hidden, strict=True))]
        return b"".join(parts)
