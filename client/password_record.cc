#include "client/password_record.h"

#include <sodium.h>

#include <algorithm>
#include <charconv>

#include "core/base/random.h"

namespace darkmatter {
namespace {

constexpr std::string_view kScheme = "$darkmatter$";
constexpr std::string_view kTweakTag = "darkmatter/v1/password/tweak";
constexpr int kBase64 = sodium_base64_VARIANT_ORIGINAL_NO_PADDING;

constexpr uint32_t kMinMemoryKib = 8;
constexpr uint32_t kMaxMemoryKib = 1 << 20;
constexpr uint32_t kMaxPasses = 64;
constexpr uint32_t kMaxWorkKib = 8 << 20;

using Layer = PasswordRecord::Layer;
using Digest = decltype(PasswordRecord::hash);

std::string ToBase64(ByteView bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), kBase64), '\0');
  sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(), kBase64);
  text.pop_back();
  return text;
}

// Reads a record from left to right. Each step takes what it reads, or else gives false.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  bool Literal(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool Number(uint32_t& value) {
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    return error == std::errc() && Literal(std::to_string(value));  // So no leading zero.
  }

  bool Base64(MutableBytes out) {
    const std::string_view text = rest_.substr(0, DivideUp(4 * out.size(), 3));
    // Encoding again refuses short text, and bytes over 127, which libsodium 1.0.18 reads as '/'.
    return sodium_base642bin(out.data(), out.size(), text.data(), text.size(), nullptr, nullptr,
                             nullptr, kBase64) == 0 &&
           Literal(ToBase64(out));
  }

  bool AtEnd() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

Status Malformed(std::string_view part) {
  return BadInput("the password record is malformed at its {}; was it cut short or altered?", part);
}

Status ValidateLimits(const PasswordRecord& record) {
  if (record.layers.empty() || record.layers.size() > kMaxRecordLayers) {
    return BadInput("a password record has from 1 to {} layers, not {}", kMaxRecordLayers,
                    record.layers.size());
  }
  return record.cost.Validate();
}

Status ValidateUser(const PasswordRecord& record, std::optional<std::string_view> user) {
  if (record.bound_to_user && !user) {
    return BadInput("this password record is bound to a user id, and none was given");
  }
  if (!record.bound_to_user && user) {
    return BadInput("this password record is not bound to a user id, but one was given");
  }
  if (user && (user->empty() || user->size() > kMaxUserIdSize)) {
    return BadInput("a user id has from 1 to {} bytes, not {}", kMaxUserIdSize, user->size());
  }
  return OkStatus();
}

// The record as it stood with its first `layers` layers, without "$HASH".
std::string Header(const PasswordRecord& record, size_t layers) {
  std::string text =
      fmt::format("{}v=1$h=argon2id,m={},t={},p=1{},l=", kScheme, record.cost.memory_kib,
                  record.cost.passes, record.bound_to_user ? ",u=1" : "");
  for (size_t i = 0; i < layers; ++i) {
    const Layer& layer = record.layers[i];
    if (i > 0) text += '.';
    text += ToBase64(ByteView(layer.key_id).ToString() + ByteView(layer.salt).ToString());
  }
  return text + '$' + ToBase64(record.salt);
}

std::string Tweak(const Layer& layer) {
  const std::string message = std::string(kTweakTag) + ByteView(layer.salt).ToString();
  std::string tweak(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(AsMutableBytes(tweak).data(), ByteView(message).data(), message.size());
  return tweak;
}

SecretBytes LayerInput(ByteView header, ByteView user, const Digest& digest) {
  SecretBytes input;
  for (const ByteView field : {header, user, ByteView(digest)}) {
    Append(input, BigEndian(field.size(), 2));
    Append(input, field);
  }
  return input;
}

StatusOr<Digest> Argon2id(ByteView password, const PasswordRecord& record) {
  InitSodium();
  Digest digest;
  if (crypto_pwhash(digest.data(), digest.size(), password.empty() ? "" : password.chars().data(),
                    password.size(), record.salt.data(), record.cost.passes,
                    size_t{record.cost.memory_kib} << 10, crypto_pwhash_ALG_ARGON2ID13) != 0) {
    return Overloaded("Argon2id could not get {} KiB of memory", record.cost.memory_kib);
  }
  return digest;
}

// What the record's hash is, if this is its password.
StatusOr<Digest> ComputeHash(const PasswordRecord& record, ByteView password,
                             std::optional<std::string_view> user, const PasswordOprf& evaluate) {
  if (password.size() > kMaxPasswordSize) {
    return BadInput("the password is longer than {} bytes", kMaxPasswordSize);
  }
  DM_TRY(ValidateLimits(record));
  DM_TRY(ValidateUser(record, user));

  // Each digest is cut to the size of HASH, and only the first layer sees the user, so that a
  // stored record is all that it takes to add a layer.
  DM_ASSIGN(Digest digest, Argon2id(password, record));
  for (size_t i = 0; i < record.layers.size(); ++i) {
    const Layer& layer = record.layers[i];
    const SecretBytes input =
        LayerInput(Header(record, i + 1), i == 0 ? user.value_or("") : "", digest);
    DM_ASSIGN(const SecretBytes output, evaluate(layer.key_id, Tweak(layer), input));
    DM_CHECK(output.size() >= digest.size());
    std::copy_n(output.begin(), digest.size(), digest.begin());
  }
  return digest;
}

}  // namespace

Status Argon2Cost::Validate() const {
  if (memory_kib < kMinMemoryKib || memory_kib > kMaxMemoryKib) {
    return BadInput("Argon2id may use from {} KiB to 1 GiB of memory, not {} KiB", kMinMemoryKib,
                    memory_kib);
  }
  const uint32_t most_passes = std::min(kMaxPasses, kMaxWorkKib / memory_kib);
  if (passes < 1 || passes > most_passes) {
    return BadInput("Argon2id may make from 1 to {} passes over {} KiB, not {}", most_passes,
                    memory_kib, passes);
  }
  return OkStatus();
}

StatusOr<PasswordRecord> PasswordRecord::Parse(std::string_view text) {
  if (text.size() > kMaxRecordSize) {
    return BadInput("the password record is longer than {} bytes", kMaxRecordSize);
  }
  Reader reader(text);
  if (!reader.Literal(kScheme)) {
    return BadInput("a password record begins with {}; in a shell, put it in single quotes",
                    kScheme);
  }
  if (!reader.Literal("v=1$")) {
    return BadInput(
        "the password record is not of version 1, the only one that this program reads");
  }

  PasswordRecord record;
  if (!reader.Literal("h=argon2id,m=") || !reader.Number(record.cost.memory_kib) ||
      !reader.Literal(",t=") || !reader.Number(record.cost.passes) || !reader.Literal(",p=1")) {
    return Malformed("Argon2id parameters");
  }
  record.bound_to_user = reader.Literal(",u=1");
  if (!reader.Literal(",l=")) return Malformed("layers");
  do {
    std::array<uint8_t, sizeof(KeyId) + sizeof(Salt)> bytes{};
    if (!reader.Base64(bytes)) return Malformed("layers");
    Layer& layer = record.layers.emplace_back();
    std::copy_n(bytes.begin(), sizeof(KeyId), layer.key_id.begin());
    std::copy_n(bytes.begin() + sizeof(KeyId), sizeof(Salt), layer.salt.begin());
  } while (reader.Literal("."));
  if (!reader.Literal("$") || !reader.Base64(record.salt)) return Malformed("salt");
  if (!reader.Literal("$") || !reader.Base64(record.hash) || !reader.AtEnd()) {
    return Malformed("hash");
  }
  DM_TRY(ValidateLimits(record));
  return record;
}

std::string PasswordRecord::ToString() const {
  return Header(*this, layers.size()) + '$' + ToBase64(hash);
}

StatusOr<PasswordRecord> HashPassword(ByteView password, std::optional<std::string_view> user,
                                      Argon2Cost cost, const KeyId& key_id,
                                      const PasswordOprf& evaluate) {
  if (password.empty()) return BadInput("the password is empty");
  PasswordRecord record{.cost = cost, .bound_to_user = user.has_value(), .layers = {{key_id}}};
  FillRandom(record.salt);
  FillRandom(record.layers[0].salt);
  DM_ASSIGN(record.hash, ComputeHash(record, password, user, evaluate));
  Declassify(record.hash.data(), record.hash.size());  // Safe: it is made to be stored.
  return record;
}

StatusOr<bool> VerifyPassword(const PasswordRecord& record, ByteView password,
                              std::optional<std::string_view> user, const PasswordOprf& evaluate) {
  DM_ASSIGN(const Digest hash, ComputeHash(record, password, user, evaluate));
  return SecretsEqual(hash, record.hash);
}

}  // namespace darkmatter
