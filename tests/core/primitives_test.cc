#include <openssl/evp.h>
#include <sodium.h>

#include "core/kernels/kernels.h"
#include "core/primitives/gcm.h"
#include "core/primitives/hmac_sha512.h"
#include "core/primitives/input_expander.h"
#include "core/primitives/prg.h"
#include "core/primitives/sha256.h"
#include "tests/core/plain.h"
#include "tests/support/levels.h"

namespace darkmatter {
namespace {

using Primitives = AtEachLevel;
DM_TEST_AT_EACH_LEVEL(Primitives);

std::string OpenSsl(const EVP_CIPHER* cipher, ByteView key, ByteView counter, std::string text) {
  EVP_CIPHER_CTX* context = EVP_CIPHER_CTX_new();
  EVP_EncryptInit_ex2(context, cipher, key.data(), counter.data(), nullptr);
  int size = static_cast<int>(text.size());
  uint8_t* data = AsMutableBytes(text).data();
  EVP_EncryptUpdate(context, data, &size, data, size);
  EVP_CIPHER_CTX_free(context);
  return text;
}

std::string KeyStream(const Seed& seed, uint64_t stream, size_t size) {
  return OpenSsl(EVP_aes_256_ctr(), seed, BigEndian(stream, 8) + BigEndian(0, 8),
                 std::string(size, 0));
}

TEST_P(Primitives, StreamsAreAesCtr) {
  for (const size_t size : kBatchSizes) {
    const Seed seed = SeededSeed(random_);
    const uint64_t stream = random_();
    const size_t offset = 16 * (random_() % 300);
    std::string bytes(size, 0);
    Expand(seed, stream, offset, AsMutableBytes(bytes));
    EXPECT_EQ(bytes, KeyStream(seed, stream, offset + size).substr(offset)) << size;
  }
}

TEST_P(Primitives, TritsAreDrawnByRejection) {
  for (const size_t width : {81, 256, 320}) {
    const Seed seed = SeededSeed(random_);
    const std::string stream = KeyStream(seed, 3, 128 * kBatchSizes.back());
    const plain::Rows words =
        plain::Read(Bits::Read(ByteView(stream).data(), stream.size() / 8, 64));
    plain::Vector kept;
    for (size_t pair = 0; pair < words.size(); pair += 2) {
      for (size_t i = 0; i < 64; ++i) {
        const int trit = words[pair][i] + 2 * words[pair + 1][i];
        if (trit != 3) kept.push_back(trit);
      }
    }
    for (const size_t rows : kBatchSizes) {
      plain::Rows expected;
      for (size_t r = 0; r < rows; ++r) {
        const uint8_t* first = &kept.at(r * 64 * DivideUp(width, 64));
        expected.emplace_back(first, first + width);
      }
      EXPECT_EQ(plain::Read(ExpandTrits(seed, 3, rows, width)), expected) << rows;
    }
  }
}

TEST_P(Primitives, QueuedHashesEqualLibsodiums) {
  const Sha256 tagged = Sha256::Tagged("tag");
  std::string prefix(32, 0);
  crypto_hash_sha256(AsMutableBytes(prefix).data(), ByteView("tag").data(), 3);
  prefix += prefix;
  for (const size_t count : kBatchSizes) {
    std::string digests(32 * count, 0);
    std::string expected = digests;
    HashQueue queue(tagged, count);
    for (size_t i = 0; i < count; ++i) {
      const std::string head = SeededBytes(random_, random_() % 3);
      const std::string tail = SeededBytes(random_, random_() % 70);
      queue.Add(&AsMutableBytes(digests)[32 * i], head, tail);
      const std::string whole = std::string(prefix).append(head).append(tail);
      crypto_hash_sha256(&AsMutableBytes(expected)[32 * i], ByteView(whole).data(), whole.size());
    }
    queue.Flush();
    EXPECT_EQ(digests, expected) << count;
  }
}

std::string OpenSslGcm(const Seed& key, ByteView associated, std::string text) {
  EVP_CIPHER_CTX* context = EVP_CIPHER_CTX_new();
  EVP_EncryptInit_ex2(context, EVP_aes_256_gcm(), key.data(), Seed().data(), nullptr);
  int size = 0;
  uint8_t* data = AsMutableBytes(text).data();
  EVP_EncryptUpdate(context, nullptr, &size, associated.data(),
                    static_cast<int>(associated.size()));
  EVP_EncryptUpdate(context, data, &size, data, static_cast<int>(text.size()));
  EVP_EncryptFinal_ex(context, data, &size);
  std::string tag(kGcmTagSize, 0);
  EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, kGcmTagSize, tag.data());
  EVP_CIPHER_CTX_free(context);
  return text + tag;
}

TEST_P(Primitives, GcmEqualsOpenSslsAndRefusesAnyChange) {
  for (const size_t base : {0, 1024, 4096, 5120, 8192, 70000}) {
    for (const size_t extra : kBatchSizes) {
      const Seed key = SeededSeed(random_);
      std::string context = SeededBytes(random_, random_() % 3 == 0 ? 0 : random_() % 2100);
      const std::string text = SeededBytes(random_, base > extra ? base - extra : extra);
      std::string sealed(text.size() + kGcmTagSize, 0);
      GcmSeal(key, context, text, AsMutableBytes(sealed));
      ASSERT_TRUE(sealed == OpenSslGcm(key, context, text)) << text.size();

      std::string opened(text.size(), 0);
      EXPECT_TRUE(GcmOpen(key, context, sealed, AsMutableBytes(opened)) && opened == text);
      std::string& altered = !context.empty() && random_() % 2 == 0 ? context : sealed;
      AsMutableBytes(altered)[random_() % altered.size()] ^= 1 << random_() % 8;
      EXPECT_FALSE(GcmOpen(key, context, sealed, AsMutableBytes(opened)));
      EXPECT_TRUE(opened == std::string(text.size(), 0));
    }
  }
}

TEST(HmacSha512, EqualsLibsodiums) {
  std::mt19937_64 random(2104);
  for (size_t size = 0; size < 300; ++size) {
    const Seed key = SeededSeed(random);
    const std::string text = SeededBytes(random, size);
    Secret<64> expected;
    crypto_auth_hmacsha512(expected.data(), ByteView(text).data(), size, key.data());
    EXPECT_EQ(HmacSha512(key)({text.substr(0, size / 3), text.substr(size / 3)}), expected) << size;
  }
}

TEST_P(Primitives, EveryByteIsInverted) {
  std::array<uint8_t, 256> bytes;
  std::iota(bytes.begin(), bytes.end(), 0);
  ActiveKernels().invert_bytes(bytes.data(), bytes.size());
  EXPECT_EQ(bytes[0], 0);
  for (int a = 1; a < 256; ++a) EXPECT_EQ(plain::AesFieldProduct(a, bytes[a]), 1) << a;
}

TEST_P(Primitives, InputsExpandAsOpenSslsAesDoes) {
  for (const size_t bits : {256, 320}) {
    std::vector<InputExpander::Block> keys(DivideUp(bits, 128));
    for (auto& key : keys) std::ranges::copy(SeededBytes(random_, 16), key.begin());
    const InputExpander expander(bits, keys);
    for (const size_t rows : kBatchSizes) {
      const std::string z = SeededBytes(random_, 16 * rows);
      std::string expected;
      for (size_t r = 0; r < rows; ++r) {
        for (const auto& key : keys) {
          const std::string block = OpenSsl(EVP_aes_128_ecb(), key, {}, z.substr(16 * r, 16));
          for (size_t i = 0; i < 16; ++i) expected += static_cast<char>(block[i] ^ z[16 * r + i]);
        }
        expected.resize((r + 1) * bits / 8);
      }
      EXPECT_EQ(expander.Expand(Must(Bits::Parse(z, rows, 128, "z"))).Serialize(), expected);
    }
  }
}

TEST_P(Primitives, DeltaIsAddedWhereBitsAreSet) {
  const std::array bits = {random_(), random_(), ~uint64_t{0}};
  const uint64_t delta = random_();
  std::vector<uint64_t> tags(64 * bits.size());
  std::ranges::generate(tags, std::ref(random_));
  std::vector<uint64_t> expected = tags;
  for (size_t i = 0; i < tags.size(); ++i) expected[i] ^= (bits[i / 64] >> i % 64 & 1) * delta;
  ActiveKernels().add_delta(bits.data(), bits.size(), delta, tags.data());
  EXPECT_EQ(tags, expected);
}

TEST(Levels, TheVariableCapsTheLevel) {
  const char* before = std::getenv("DARKMATTER_SIMD");
  const std::string saved = before == nullptr ? "" : before;
  for (const SimdLevel level : SupportedSimdLevels()) {
    setenv("DARKMATTER_SIMD", std::string(Name(level)).c_str(), 1);
    EXPECT_EQ(Must(InitSimd()), level);
  }
  setenv("DARKMATTER_SIMD", "", 1);
  EXPECT_EQ(Must(InitSimd()), SupportedSimdLevels().back());
  setenv("DARKMATTER_SIMD", "mmx", 1);
  EXPECT_TRUE(Fails(InitSimd(), BadInput, "DARKMATTER_SIMD is \"mmx\""));
  setenv("DARKMATTER_SIMD", saved.c_str(), 1);
}

TEST(Hex, EveryByteIsWrittenInLowerCaseAndReadInEither) {
  for (int value = 0; value < 256; ++value) {
    const std::string byte(1, static_cast<char>(value));
    EXPECT_EQ(ToHex(byte), fmt::format("{:02x}", value));
    EXPECT_EQ(FromHex(fmt::format("{:02X}", value)), byte);
  }
  std::array<uint8_t, 1> out;
  EXPECT_FALSE(ReadHex("0g", out));
  EXPECT_FALSE(ReadHex("000", out));
}

}  // namespace
}  // namespace darkmatter
