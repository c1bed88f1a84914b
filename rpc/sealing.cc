#include "rpc/sealing.h"

#include <openssl/evp.h>
#include <sodium.h>

#include <climits>
#include <memory>

#include "core/base/random.h"

namespace darkmatter {
namespace {

constexpr size_t kSaltSize = 24;
constexpr int kTagSize = kSealOverhead - kSaltSize;

enum Direction { kOpen = 0, kSeal = 1 };  // OpenSSL's values

// One message's AES-256-GCM.
class Gcm {
 public:
  Gcm(Direction direction, const Seed& key, std::string_view purpose, ByteView salt,
      ByteView context)
      : cipher_(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free) {
    static const EVP_CIPHER* const kAes = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
    constexpr std::array<uint8_t, 12> kNonce{};
    const std::string label = fmt::format("darkmatter/v1/seal/{}{}{}", purpose, '\0', salt.chars());
    Seed message_key;
    crypto_auth_hmacsha256(message_key.data(), ByteView(label).data(), label.size(), key.data());
    DM_CHECK(cipher_ && EVP_CipherInit_ex2(cipher_.get(), kAes, message_key.data(), kNonce.data(),
                                           direction, nullptr) == 1);
    Process(context, nullptr);
  }

  void Process(ByteView in, uint8_t* out) {
    DM_CHECK(in.size() <= INT_MAX);
    int size = static_cast<int>(in.size());
    DM_CHECK(size == 0 || EVP_CipherUpdate(cipher_.get(), out, &size, in.data(), size) == 1);
  }

  void WriteTag(uint8_t* tag) {
    DM_CHECK(Finish() &&
             EVP_CIPHER_CTX_ctrl(cipher_.get(), EVP_CTRL_GCM_GET_TAG, kTagSize, tag) == 1);
  }

  bool TagIs(ByteView tag) {
    return EVP_CIPHER_CTX_ctrl(cipher_.get(), EVP_CTRL_GCM_SET_TAG, kTagSize,
                               const_cast<uint8_t*>(tag.data())) == 1 &&
           Finish();
  }

 private:
  bool Finish() {
    uint8_t nothing = 0;
    int size = 0;
    return EVP_CipherFinal_ex(cipher_.get(), &nothing, &size) == 1;
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher_;
};

}  // namespace

std::string Seal(const Seed& key, std::string_view purpose, ByteView context, ByteView plaintext) {
  std::string sealed(kSealOverhead + plaintext.size(), '\0');
  const MutableBytes out = AsMutableBytes(sealed);
  FillRandom(out.first(kSaltSize));
  Gcm gcm(kSeal, key, purpose, out.first(kSaltSize), context);
  gcm.Process(plaintext, &out[kSaltSize]);
  gcm.WriteTag(out.last(kTagSize).data());
  return sealed;
}

StatusOr<SecretBytes> Unseal(const Seed& key, std::string_view purpose, ByteView context,
                             ByteView sealed) {
  if (sealed.size() >= kSealOverhead) {
    SecretBytes plaintext(sealed.size() - kSealOverhead);
    Gcm gcm(kOpen, key, purpose, sealed.first(kSaltSize), context);
    gcm.Process(sealed.subspan(kSaltSize, plaintext.size()), plaintext.data());
    if (gcm.TagIs(sealed.last(kTagSize))) return plaintext;
  }
  return Denied("the {} was altered, or sealed under another deployment's key", purpose);
}

}  // namespace darkmatter
