// The AES field, Z2[X] modulo X^8 + X^4 + X^3 + X + 1, on eight bytes to a lane and with no table.

// 0xff in each byte whose lowest bit is set.
HWY_INLINE V SpreadLowBits(V bytes) {
  const V low = hn::And(bytes, hn::Set(kD, 0x0101010101010101));
  return hn::Sub(hn::ShiftLeft<8>(low), low);
}

V MultiplyBytes(V a, V b) {
  V product = hn::Zero(kD);
  HWY_UNROLL(8) for (int bit = 0; bit < 8; ++bit) {
    product = hn::Xor(product, hn::And(a, SpreadLowBits(b)));
    const V overflow =
        hn::And(SpreadLowBits(hn::ShiftRight<7>(a)), hn::Set(kD, 0x1b1b1b1b1b1b1b1b));
    a = hn::Xor(hn::And(hn::ShiftLeft<1>(a), hn::Set(kD, 0xfefefefefefefefe)), overflow);
    b = hn::ShiftRight<1>(b);
  }
  return product;
}

// The inverse is the 254th power.
void InvertBytes(uint8_t* bytes, size_t size) {
  for (size_t i = 0; i < size; i += sizeof(V)) {
    V x1;
    std::memcpy(&x1.raw, bytes + i, sizeof(V));
    const V x2 = MultiplyBytes(x1, x1);
    const V x3 = MultiplyBytes(x2, x1);
    const V x6 = MultiplyBytes(x3, x3);
    const V x12 = MultiplyBytes(x6, x6);
    V x240 = MultiplyBytes(x12, x3);
    for (int squarings = 0; squarings < 4; ++squarings) x240 = MultiplyBytes(x240, x240);
    const V x254 = MultiplyBytes(x240, MultiplyBytes(x12, x2));
    std::memcpy(bytes + i, &x254.raw, sizeof(V));
  }
}
