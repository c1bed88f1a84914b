// AES and SHA-256 at the portable level: OpenSSL's, which picks its own instructions.

void Encrypt(const EVP_CIPHER* cipher, const uint8_t* key, const uint8_t* counter,
             const uint8_t* in, size_t size, uint8_t* out) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(
      EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  DM_CHECK(context && EVP_EncryptInit_ex2(context.get(), cipher, key, counter, nullptr) == 1);
  constexpr size_t kLargestPart = size_t{1} << 30;  // OpenSSL counts in int
  for (size_t done = 0; done < size; done += kLargestPart) {
    int part = static_cast<int>(std::min(kLargestPart, size - done));
    DM_CHECK(EVP_EncryptUpdate(context.get(), out + done, &part, in + done, part) == 1);
  }
}

void Aes256Ctr(const uint8_t* key, uint64_t nonce, uint64_t first_block, uint8_t* out,
               size_t size) {
  static const EVP_CIPHER* const kCipher = EVP_CIPHER_fetch(nullptr, "AES-256-CTR", nullptr);
  const std::string counter = BigEndian(nonce, 8) + BigEndian(first_block, 8);
  std::fill_n(out, size, 0);
  Encrypt(kCipher, key, ByteView(counter).data(), out, size, out);
}

// The first round key is the key.
void Aes128Ecb(const uint8_t* round_keys, const uint8_t* in, size_t blocks, uint8_t* out) {
  static const EVP_CIPHER* const kCipher = EVP_CIPHER_fetch(nullptr, "AES-128-ECB", nullptr);
  Encrypt(kCipher, round_keys, nullptr, in, 16 * blocks, out);
}

void Sha256Finish(const uint32_t* state, const uint8_t* blocks, size_t count, uint8_t* digests) {
  SHA256_CTX context;
  for (size_t i = 0; i < count; ++i) {
    std::copy_n(state, 8, context.h);
    SHA256_Transform(&context, blocks + 64 * i);
    for (size_t j = 0; j < 32; ++j) {
      digests[32 * i + j] = static_cast<uint8_t>(context.h[j / 4] >> (24 - 8 * (j % 4)));
    }
  }
  Wipe(&context, sizeof context);
}
