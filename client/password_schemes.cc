#include "client/password_schemes.h"

#include <argon2.h>
#include <crypt.h>
#include <openssl/evp.h>
#include <sodium.h>

#include <algorithm>
#include <array>

#include "client/password_text.h"

namespace darkmatter {
namespace {

// Each limit on time is some seconds of one core.
constexpr uint32_t kMinMemoryKib = 8;
constexpr uint32_t kMaxMemoryKib = 1 << 20;
constexpr uint32_t kMaxPasses = 64;
constexpr uint32_t kMaxWorkKib = 8 << 20;
constexpr uint32_t kMaxBcryptCost = 17;
constexpr uint32_t kMaxPbkdf2Rounds = 10'000'000;
constexpr uint32_t kMaxSha512cryptRounds = 5'000'000;

// These keep a record with every layer that it may have within its own limit.
constexpr size_t kMaxSettingSize = 1024;
constexpr size_t kMaxDigestSize = 1024;

constexpr size_t kBcryptSaltDigits = 22;
constexpr size_t kBcryptPasswordSize = 72;

constexpr std::string_view kCryptDigits =
    "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
constexpr std::string_view kBcryptDigits =
    "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

bool AreDigits(std::string_view text) {
  return text.find_first_not_of(kCryptDigits) == std::string_view::npos;
}

// Whether the text spells whole bytes as crypt does: low bits first, and unused bits zero.
bool IsCryptBase64(std::string_view text) {
  const size_t unused_bits = 6 * text.size() % 8;
  return AreDigits(text) && unused_bits < 6 &&
         (text.empty() || kCryptDigits.find(text.back()) >> (6 - unused_bits) == 0);
}

Status Damaged(std::string_view scheme) {
  return BadInput("the {} hash is malformed; was it cut short or altered?", scheme);
}

Status Within(std::string_view what, uint64_t value, uint64_t min, uint64_t max) {
  if (value >= min && value <= max) return OkStatus();
  return BadInput("{} may be from {} to {}, not {}", what, min, max, value);
}

}  // namespace

Status Argon2Cost::Validate() const {
  if (memory_kib < kMinMemoryKib || memory_kib > kMaxMemoryKib) {
    return BadInput("Argon2 may use from {} KiB to 1 GiB of memory, not {} KiB", kMinMemoryKib,
                    memory_kib);
  }
  const uint32_t most_passes = std::min(kMaxPasses, kMaxWorkKib / memory_kib);
  if (passes < 1 || passes > most_passes) {
    return BadInput("Argon2 may make from 1 to {} passes over {} KiB, not {}", most_passes,
                    memory_kib, passes);
  }
  return OkStatus();
}

// Reads a setting from the start of a text, and then perhaps a digest.
class ForeignScheme::Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), cursor_(text) {}

  StatusOr<ForeignScheme> ReadSetting() {
    DM_TRY(ReadScheme());
    scheme_.setting_ = text_.substr(0, text_.size() - cursor_.rest().size());
    if (scheme_.setting_.size() > kMaxSettingSize) return BadInput("the hash's salt is too long");
    return scheme_;
  }

  bool ReadDigest(SecretBytes& digest) {
    if (scheme_.family_ == Family::kArgon2) {
      return cursor_.AllBase64(digest) && cursor_.rest().empty();
    }
    if (scheme_.family_ == Family::kPbkdf2) {
      return cursor_.AllBase64(digest) && cursor_.rest() == "=";
    }
    const std::string_view text = cursor_.rest();
    Append(digest, text);
    if (scheme_.family_ != Family::kBcrypt) return IsCryptBase64(text);
    if (text.empty() || !AreDigits(text)) return false;
    // Some libraries leave the two unused bits set, and libxcrypt never does.
    digest.back() = kBcryptDigits[kBcryptDigits.find(text.back()) & ~size_t{3}];
    return true;
  }

 private:
  Status ReadScheme() {
    if (cursor_.Literal("$2")) return Bcrypt("bcrypt");
    if (cursor_.Literal("bcrypt$$2")) return Bcrypt("django-bcrypt");
    if (cursor_.Literal("bcrypt_sha256$$2")) return Bcrypt("django-bcrypt-sha256");
    if (cursor_.Literal("$argon2id$")) return Argon2("argon2id", Argon2_id);
    if (cursor_.Literal("$argon2i$")) return Argon2("argon2i", Argon2_i);
    if (cursor_.Literal("$argon2d$")) return Argon2("argon2d", Argon2_d);
    if (cursor_.Literal("argon2$argon2id$")) return Argon2("django-argon2id", Argon2_id);
    if (cursor_.Literal("argon2$argon2i$")) return Argon2("django-argon2i", Argon2_i);
    if (cursor_.Literal("argon2$argon2d$")) return Argon2("django-argon2d", Argon2_d);
    if (cursor_.Literal("pbkdf2_sha256$")) return Pbkdf2("django-pbkdf2-sha256", 32);
    if (cursor_.Literal("pbkdf2_sha1$")) return Pbkdf2("django-pbkdf2-sha1", 20);
    if (cursor_.Literal("$6$")) return Sha512crypt();
    if (cursor_.Literal("$y$")) return Yescrypt();
    return BadInput(
        "this is not a record, nor a hash of bcrypt, Argon2, sha512crypt, yescrypt or Django's "
        "PBKDF2");
  }

  void Begin(Family family, std::string_view name, size_t digest_size) {
    scheme_.family_ = family;
    scheme_.name_ = name;
    scheme_.digest_size_ = digest_size;
  }

  // $2b$12$SALT
  Status Bcrypt(std::string_view name) {
    Begin(Family::kBcrypt, name, 31);
    if (!cursor_.Literal("a$") && !cursor_.Literal("b$") && !cursor_.Literal("y$")) {
      return BadInput("of bcrypt's variants, only 2a, 2b and 2y can be wrapped");
    }
    const bool one_digit = cursor_.Literal("0");
    uint32_t cost = 0;
    if (!cursor_.Number(cost) || one_digit != (cost < 10) || !cursor_.Literal("$")) {
      return Damaged(name);
    }
    const std::string_view salt = cursor_.rest().substr(0, kBcryptSaltDigits);
    if (salt.size() != kBcryptSaltDigits || !AreDigits(salt)) return Damaged(name);
    cursor_.Literal(salt);
    return Within("bcrypt's cost", cost, 4, kMaxBcryptCost);
  }

  // $argon2id$[v=19$]m=65536,t=3,p=4$SALT$
  Status Argon2(std::string_view name, argon2_type type) {
    Begin(Family::kArgon2, name, 0);
    scheme_.argon2_type_ = type;
    scheme_.argon2_version_ = ARGON2_VERSION_10;
    if (!cursor_.Literal("v=16$") && cursor_.Literal("v=19$")) {
      scheme_.argon2_version_ = ARGON2_VERSION_13;
    }
    if (!cursor_.Literal("m=") || !cursor_.Number(scheme_.memory_kib_) || !cursor_.Literal(",t=") ||
        !cursor_.Number(scheme_.rounds_) || !cursor_.Literal(",p=") ||
        !cursor_.Number(scheme_.lanes_) || !cursor_.Literal("$") ||
        !cursor_.AllBase64(scheme_.salt_) || scheme_.salt_.size() < ARGON2_MIN_SALT_LENGTH ||
        !cursor_.Literal("$")) {
      return Damaged(name);
    }
    DM_TRY((Argon2Cost{scheme_.memory_kib_, scheme_.rounds_}.Validate()));
    return Within("Argon2's lanes", scheme_.lanes_, 1, scheme_.memory_kib_ / kMinMemoryKib);
  }

  // pbkdf2_sha256$600000$SALT$
  Status Pbkdf2(std::string_view name, size_t digest_size) {
    Begin(Family::kPbkdf2, name, digest_size);
    if (!cursor_.Number(scheme_.rounds_) || !cursor_.Literal("$")) return Damaged(name);
    Append(scheme_.salt_, cursor_.Until('$'));
    if (scheme_.salt_.empty() || !cursor_.Literal("$")) return Damaged(name);
    return Within("PBKDF2's iterations", scheme_.rounds_, 1, kMaxPbkdf2Rounds);
  }

  // $6$[rounds=5000$]SALT$
  Status Sha512crypt() {
    Begin(Family::kSha512crypt, "sha512crypt", 86);
    uint32_t rounds = 5000;
    if (cursor_.Literal("rounds=") && !(cursor_.Number(rounds) && cursor_.Literal("$"))) {
      return Damaged(scheme_.name_);
    }
    const std::string_view salt = cursor_.Until('$');
    if (salt.size() > 16 || !cursor_.Literal("$")) return Damaged(scheme_.name_);
    if (salt.find_first_of("!*:;\\") != std::string_view::npos ||
        !std::ranges::all_of(salt, [](uint8_t c) { return c > ' ' && c < 0x7f; })) {
      return BadInput("the sha512crypt hash's salt has a character that libxcrypt refuses");
    }
    return Within("sha512crypt's rounds", rounds, 1000, kMaxSha512cryptRounds);
  }

  // $y$j9T$SALT$, where j is the flavour, and the next two digits are log2(N) - 1 and r - 1.
  Status Yescrypt() {
    Begin(Family::kYescrypt, "yescrypt", 43);
    const std::string_view parameters = cursor_.Until('$');
    cursor_.Literal("$");
    const std::string_view salt = cursor_.Until('$');
    if (!AreDigits(parameters) || salt.size() > 86 || !IsCryptBase64(salt) ||
        !cursor_.Literal("$")) {
      return Damaged(scheme_.name_);
    }
    constexpr size_t kOneDigit = 48;  // A larger digit begins a longer number.
    const auto digit = [&](size_t i) { return kCryptDigits.find(parameters[i]); };
    if (parameters.size() != 3 || parameters[0] != 'j' || digit(1) == 0 || digit(1) >= kOneDigit ||
        digit(2) >= kOneDigit) {
      return BadInput("the yescrypt hash has parameters other than libxcrypt's own");
    }
    const uint64_t memory = (uint64_t{128} << (digit(1) + 1)) * (digit(2) + 1);
    return Within("yescrypt's memory in KiB", memory >> 10, 1, kMaxMemoryKib);
  }

  std::string_view text_;
  HashCursor cursor_;
  ForeignScheme scheme_;
};

StatusOr<ForeignScheme> ForeignScheme::Split(std::string_view hash, SecretBytes& digest) {
  Parser parser(hash);
  DM_ASSIGN(const ForeignScheme scheme, parser.ReadSetting());
  digest.clear();
  if (!parser.ReadDigest(digest)) return Damaged(scheme.name_);
  return Create(scheme.setting_, digest.size());
}

StatusOr<ForeignScheme> ForeignScheme::Create(std::string_view setting, size_t digest_size) {
  DM_ASSIGN(ForeignScheme scheme, Parser(setting).ReadSetting());
  if (scheme.family_ == Family::kArgon2) {
    DM_TRY(Within("Argon2's digest size", digest_size, ARGON2_MIN_OUTLEN, kMaxDigestSize));
    scheme.digest_size_ = digest_size;
  }
  if (scheme.setting_ != setting || scheme.digest_size_ != digest_size) {
    return Damaged(scheme.name_);
  }
  return scheme;
}

StatusOr<SecretBytes> ForeignScheme::Digest(ByteView password) const {
  if (family_ == Family::kArgon2) return Argon2(password);
  if (family_ == Family::kPbkdf2) return Pbkdf2(password);
  if (family_ != Family::kBcrypt) return Crypt(password);
  if (!setting_.starts_with("bcrypt_sha256")) {
    return Crypt(password.first(std::min(password.size(), kBcryptPasswordSize)));
  }
  Secret<crypto_hash_sha256_BYTES> hashed;
  crypto_hash_sha256(hashed.data(), password.data(), password.size());
  SecretVector<char> hex(2 * hashed.size());
  WriteHex(hashed, hex.data());
  return Crypt(hex);
}

StatusOr<SecretBytes> ForeignScheme::Argon2(ByteView password) const {
  SecretBytes digest(digest_size_);
  SecretBytes copy(password.begin(), password.end());
  SecretBytes salt = salt_;
  // Lanes are part of the function, and threads are not: a hash must not choose how many we start.
  argon2_context context = {.out = digest.data(),
                            .outlen = static_cast<uint32_t>(digest.size()),
                            .pwd = copy.data(),
                            .pwdlen = static_cast<uint32_t>(copy.size()),
                            .salt = salt.data(),
                            .saltlen = static_cast<uint32_t>(salt.size()),
                            .t_cost = rounds_,
                            .m_cost = memory_kib_,
                            .lanes = lanes_,
                            .threads = 1,
                            .version = argon2_version_};
  const int result = argon2_ctx(&context, static_cast<argon2_type>(argon2_type_));
  if (result != ARGON2_OK) return Overloaded("Argon2 failed: {}", argon2_error_message(result));
  return digest;
}

StatusOr<SecretBytes> ForeignScheme::Pbkdf2(ByteView password) const {
  SecretBytes digest(digest_size_);
  if (PKCS5_PBKDF2_HMAC(password.chars().data(), static_cast<int>(password.size()), salt_.data(),
                        static_cast<int>(salt_.size()), static_cast<int>(rounds_),
                        setting_.starts_with("pbkdf2_sha1") ? EVP_sha1() : EVP_sha256(),
                        static_cast<int>(digest.size()), digest.data()) != 1) {
    return Overloaded("OpenSSL could not compute {}", name_);
  }
  return digest;
}

StatusOr<SecretBytes> ForeignScheme::Crypt(ByteView password) const {
  if (password.size() >= CRYPT_MAX_PASSPHRASE_SIZE) {
    return BadInput("a wrapped {} hash can be checked against at most {} bytes of password", name_,
                    CRYPT_MAX_PASSPHRASE_SIZE - 1);
  }
  SecretVector<char> phrase(password.size() + 1, 0);
  std::ranges::copy(password, phrase.begin());
  SecretVector<char> memory(sizeof(crypt_data), 0);
  const size_t django_prefix = setting_.starts_with('$') ? 0 : setting_.find('$') + 1;
  const char* const hash = crypt_rn(phrase.data(), &setting_[django_prefix], memory.data(),
                                    static_cast<int>(memory.size()));
  if (hash == nullptr) return Overloaded("libxcrypt could not compute {}", name_);
  if (std::ranges::count(password, 0) > 0) return SecretBytes();
  const ByteView digest = ByteView(hash).last(digest_size_);
  return SecretBytes(digest.begin(), digest.end());
}

}  // namespace darkmatter
