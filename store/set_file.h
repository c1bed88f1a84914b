// A published set as one file, the same at the server, in a cache and on a mirror (docs/sets.md):
//
//     header ‖ SHA-256(header ‖ signature) ‖ filter ‖ signature
//
// The header holds the filter's digest and all else that gives the set its meaning, and is what is
// signed. The checksum detects damage, not forgery. Whatever is malformed is BadInput.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/base/bytes.h"
#include "core/base/status.h"
#include "core/oprf/suite.h"
#include "core/set/filter.h"
#include "core/signature/signature.h"
#include "core/text/normalize.h"
#include "store/files.h"

namespace darkmatter {

inline constexpr size_t kMaxSetFileSize = size_t{1} << 30;
inline constexpr size_t kSetChunkSize = size_t{1} << 20;

struct SetHeader {
  static constexpr size_t kSize = 256;

  std::string name;
  uint64_t version = 0;  // higher with each build
  std::string key_name;
  KeyId key_id{};
  std::array<uint8_t, 16> salt{};        // fresh for each build
  std::optional<Normalizer> normalizer;  // with none, items are taken byte for byte
  FilterShape shape;
  bool is_signed = false;
  std::array<uint8_t, 32> filter_digest{};

  // Accepts only what Encode gives.
  static StatusOr<SetHeader> Parse(ByteView bytes);
  std::string Encode() const;

  // NAME@ID.
  std::string KeyVersion() const;

  // "darkmatter/v1/set/" ‖ name ‖ "/" ‖ hex(salt). It is derived rather than stored, so that no
  // file can have a client evaluate under the tweak of something else, such as a password record.
  std::string Tweak() const;
};

// How a file begins: enough to say whose it is, and to tell it from any other. Nothing is verified.
struct SetHead {
  static constexpr size_t kSize = SetHeader::kSize + 32;

  SetHeader header;
  std::string checksum;

  static StatusOr<SetHead> Parse(ByteView bytes);
};

// Fills `out` from this offset of a file, and gives the count, which is less only where it ends.
using ChunkReader = std::function<StatusOr<size_t>(size_t offset, MutableBytes out)>;

// A whole set in memory, well formed and undamaged, but not yet known to be authentic. Immutable.
class SetFile {
 public:
  // Reads in order, at most kSetChunkSize at a time, and little further than the header allows.
  static StatusOr<std::shared_ptr<const SetFile>> Read(const ChunkReader& read);
  static StatusOr<std::shared_ptr<const SetFile>> Parse(ByteView bytes);

  // From a file or a pipe. `name` is for errors.
  static StatusOr<std::shared_ptr<const SetFile>> Read(const Descriptor& file, const Path& name);

  SetFile(const SetFile&) = delete;
  SetFile& operator=(const SetFile&) = delete;

  const SetHeader& header() const { return head_.header; }
  const std::string& checksum() const { return head_.checksum; }
  const Filter& filter() const { return *filter_; }
  ByteView bytes() const { return bytes_; }

  bool IsSignedBy(const signature::PublicKey& key) const;

 private:
  SetFile() = default;

  ByteView Signature() const;
  Status Check();

  std::string bytes_;
  SetHead head_;
  std::optional<Filter> filter_;  // a view of bytes_
};

// The file of a set. The header's shape, digest and `is_signed` are filled in here.
std::string EncodeSetFile(SetHeader header, const BuiltFilter& filter,
                          const std::optional<signature::SecretKey>& signer);

}  // namespace darkmatter
