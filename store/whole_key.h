// A key put together from the files in one home, for `eval --local` and `set build`. A split key is
// then in one place, in this process's memory.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "store/home.h"
#include "store/stored_key.h"

namespace darkmatter {

// Immutable, so it serves any number of threads.
class WholeKey {
 public:
  // Every server's part of one version, in order.
  explicit WholeKey(std::vector<StoredKey> parts) : parts_(std::move(parts)) {}

  // The first server's part, which has the terms, and `key` if it is not split.
  const StoredKey& stored() const { return parts_.front(); }

  const std::string& name() const { return stored().name; }
  const KeyId& id() const { return stored().id(); }
  Suite suite() const { return stored().suite(); }

  // As Key::Evaluate.
  StatusOr<Outputs> Evaluate(const Batch& batch) const;

 private:
  std::vector<StoredKey> parts_;
};

// The version that `reference` means at the first server. BadInput if a server's folder is not in
// this home; otherwise it fails as KeyRing::Load and Find do.
StatusOr<std::shared_ptr<const WholeKey>> LoadWholeKey(const Home& home,
                                                       std::string_view reference);

}  // namespace darkmatter
