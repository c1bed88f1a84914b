#include "core/oprf/dark_matter_key.h"

#include <algorithm>
#include <cstring>

#include "core/rfc9497/server.h"

namespace darkmatter {

DarkMatterKey::DarkMatterKey(Suite suite, const Seed& seed)
    : deriver_(seed), id_(DeriveId(suite)), function_(suite, id_), key_tag_(Tag(suite, "key")) {}

Secret<64> DarkMatterKey::Derive(std::string_view tag, ByteView tweak) const {
  constexpr std::array<uint8_t, 1> kSeparator = {0};
  return deriver_({tag, kSeparator, tweak});
}

KeyId DarkMatterKey::DeriveId(Suite suite) const {
  const Secret<64> fingerprint = Derive(Tag(suite, "id"), {});
  const Digest digest = Sha256::Tagged(Tag(suite, "key-id"))(ByteView(fingerprint).first(32));
  KeyId id;
  std::copy_n(digest.begin(), id.size(), id.begin());
  // Safe: the id is a one-way function of the seed, and is published.
  return Declassified(id);
}

Bits DarkMatterKey::WeakKeys(std::span<const std::string> tweaks) const {
  const Ring& ring = function_.ring();
  Bits keys = Bits::Uninitialized(tweaks.size(), ring.bits());
  for (size_t i = 0; i < tweaks.size(); ++i) {
    std::memcpy(keys.row(i).data(), Derive(key_tag_, tweaks[i]).data(), keys.row_bytes());
  }
  return ring.is_field() ? std::move(keys) : ring.ToUnits(std::move(keys));
}

rfc9497::Scalar DarkMatterKey::GroupKey(ByteView tweak) const {
  return rfc9497::ReduceScalar(Derive(Tag(Suite::kHybrid, "scalar"), tweak));
}

StatusOr<Outputs> DarkMatterKey::Evaluate(const Batch& batch) const {
  const InputDigests digests = function_.HashInputs(batch);
  Bits x = function_.expander().Expand(digests.FirstHalves());
  const Bits w = function_.ring().Multiply(WeakKeys(batch.tweaks), std::move(x));
  const Trits y = function_.matrix() * w;

  SecretBytes group_outputs;
  if (function_.suite() == Suite::kHybrid) {
    const std::vector<ByteView> inputs = digests.Views();
    const size_t run = batch.inputs_per_tweak();
    for (size_t i = 0; i < batch.tweaks.size(); ++i) {
      DM_ASSIGN(const SecretBytes part, rfc9497::Evaluate(GroupKey(batch.tweaks[i]),
                                                          std::span(inputs).subspan(i * run, run)));
      Append(group_outputs, part);
    }
  }
  return function_.HashOutputs(digests, y, group_outputs);
}

}  // namespace darkmatter
