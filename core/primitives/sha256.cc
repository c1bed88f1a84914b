#include "core/primitives/sha256.h"

#include "core/kernels/kernels.h"

namespace darkmatter {

Sha256::Sha256() { SHA256_Init(&context_); }

Sha256 Sha256::Tagged(std::string_view tag) {
  Sha256 hash;
  const Digest digest = hash(tag);
  return hash.Add(digest).Add(digest);
}

Sha256& Sha256::Add(ByteView bytes) {
  SHA256_Update(&context_, bytes.data(), bytes.size());
  return *this;
}

Digest Sha256::Finish() {
  Digest digest;
  SHA256_Final(digest.data(), &context_);
  return digest;
}

HashQueue::HashQueue(const Sha256& tagged, size_t count) : tagged_(tagged) {
  constexpr size_t kFewestWorthLanes = 6;
  if (count < kFewestWorthLanes) return;
  memory_ = SecretBytes(kCapacity * (64 + sizeof(Digest)));
  std::memset(memory_.data(), 0, memory_.size());
}

void HashQueue::Flush() {
  if (queued_ == 0) return;
  uint8_t* const digests = &memory_[64 * kCapacity];
  ActiveKernels().sha256_finish(tagged_.context_.h, memory_.data(), queued_, digests);
  for (size_t i = 0; i < queued_; ++i) {
    std::memcpy(destinations_[i], digests + i * sizeof(Digest), sizeof(Digest));
  }
  queued_ = 0;
}

}  // namespace darkmatter
