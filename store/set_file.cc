#include "store/set_file.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/primitives/sha256.h"
#include "store/names.h"

namespace darkmatter {
namespace {

constexpr std::string_view kMagic = "darkmatter-set/1";

// The header as it is stored. Numbers are little-endian, and text is padded with zeros.
struct Layout {
  std::array<char, 16> magic;
  std::array<char, 64> name;
  uint64_t version;
  std::array<char, 64> key_name;
  KeyId key_id;
  std::array<uint8_t, 16> salt;
  std::array<char, 32> normalization;
  uint64_t members;
  uint32_t rate_bits;
  uint32_t is_signed;
  std::array<uint8_t, 32> filter_digest;
};
static_assert(sizeof(Layout) == SetHeader::kSize);
static_assert(std::has_unique_object_representations_v<Layout>);

constexpr size_t LongestFile(const FilterShape& shape) {
  return SetHead::kSize + shape.size() + signature::kMaxSignatureSize;
}
static_assert(LongestFile({FilterShape::kMaxMembers, FilterShape::kMaxRateBits}) < kMaxSetFileSize);

template <size_t kSize>
std::array<char, kSize> Padded(std::string_view text) {
  DM_CHECK(text.size() <= kSize);
  std::array<char, kSize> field{};
  std::ranges::copy(text, field.begin());
  return field;
}

std::string_view Unpadded(std::span<const char> field) {
  return {field.data(), strnlen(field.data(), field.size())};
}

StatusOr<SetHeader> FromLayout(const Layout& stored) {
  SetHeader header = {.version = stored.version,
                      .key_id = stored.key_id,
                      .salt = stored.salt,
                      .shape = {stored.members, stored.rate_bits},
                      .is_signed = stored.is_signed != 0,
                      .filter_digest = stored.filter_digest};
  DM_ASSIGN(header.name, ParseName(Unpadded(stored.name)));
  DM_ASSIGN(header.key_name, ParseName(Unpadded(stored.key_name)));
  if (const std::string_view rule = Unpadded(stored.normalization); !rule.empty()) {
    DM_ASSIGN(header.normalizer, Normalizer::Parse(rule));
  }
  DM_TRY(header.shape.Validate());
  return header;
}

}  // namespace

StatusOr<SetHeader> SetHeader::Parse(ByteView bytes) {
  if (!bytes.chars().starts_with(kMagic)) {
    return bytes.chars().starts_with(kMagic.substr(0, kMagic.size() - 1))
               ? BadInput("it is a set in a format that this release does not know; upgrade")
               : BadInput("it is not a darkmatter set");
  }
  if (bytes.size() != kSize) return BadInput("its header is cut short");
  Layout stored{};
  std::memcpy(&stored, bytes.data(), kSize);
  StatusOr<SetHeader> header = FromLayout(stored);
  if (!header.ok()) return WithContext("its header is damaged", header.status());
  if (header->Encode() != bytes.chars()) return BadInput("its header is damaged");
  return header;
}

std::string SetHeader::Encode() const {
  const Layout stored = {.magic = Padded<16>(kMagic),
                         .name = Padded<64>(name),
                         .version = version,
                         .key_name = Padded<64>(key_name),
                         .key_id = key_id,
                         .salt = salt,
                         .normalization = Padded<32>(normalizer ? normalizer->ToString() : ""),
                         .members = shape.members,
                         .rate_bits = shape.rate_bits,
                         .is_signed = is_signed ? 1U : 0U,
                         .filter_digest = filter_digest};
  return AsBytes(std::span(&stored, 1)).ToString();
}

std::string SetHeader::KeyVersion() const { return fmt::format("{}@{}", key_name, ToHex(key_id)); }

std::string SetHeader::Tweak() const {
  return fmt::format("darkmatter/v1/set/{}/{}", name, ToHex(salt));
}

StatusOr<SetHead> SetHead::Parse(ByteView bytes) {
  DM_ASSIGN(SetHeader header, SetHeader::Parse(bytes.chars().substr(0, SetHeader::kSize)));
  if (bytes.size() < kSize) return BadInput("it is cut short");
  return SetHead{std::move(header), std::string(bytes.chars().substr(SetHeader::kSize, 32))};
}

StatusOr<std::shared_ptr<const SetFile>> SetFile::Read(const ChunkReader& read) {
  std::shared_ptr<SetFile> set(new SetFile());
  std::string& bytes = set->bytes_;
  const auto read_up_to = [&](size_t size) -> Status {
    bytes.reserve(size);  // no page is touched until there is something to put in it
    for (bool more = true; more && bytes.size() < size;) {
      const size_t offset = bytes.size();
      bytes.resize(std::min(size, offset + kSetChunkSize));
      DM_ASSIGN(const size_t count, read(offset, AsMutableBytes(bytes).subspan(offset)));
      more = offset + count == bytes.size();
      bytes.resize(offset + count);
    }
    return OkStatus();
  };
  DM_TRY(read_up_to(SetHead::kSize));
  DM_ASSIGN(set->head_, SetHead::Parse(bytes));
  DM_TRY(read_up_to(LongestFile(set->header().shape) + 1));
  DM_TRY(set->Check());
  return set;
}

StatusOr<std::shared_ptr<const SetFile>> SetFile::Parse(ByteView bytes) {
  return Read([&](size_t offset, MutableBytes out) -> StatusOr<size_t> {
    return bytes.chars().copy(reinterpret_cast<char*>(out.data()), out.size(), offset);
  });
}

StatusOr<std::shared_ptr<const SetFile>> SetFile::Read(const Descriptor& file, const Path& name) {
  return Read([&](size_t /*offset*/, MutableBytes out) -> StatusOr<size_t> {
    size_t filled = 0;
    while (filled < out.size()) {
      DM_ASSIGN(const size_t count, ReadSome(file.get(), out.subspan(filled), name));
      if (count == 0) break;
      filled += count;
    }
    return filled;
  });
}

ByteView SetFile::Signature() const {
  return bytes().subspan(SetHead::kSize + header().shape.size());
}

Status SetFile::Check() {
  const FilterShape& shape = header().shape;
  const size_t unsigned_size = SetHead::kSize + shape.size();
  if (bytes_.size() < unsigned_size + (header().is_signed ? 1 : 0)) {
    return BadInput("it is cut short");
  }
  if (bytes_.size() > (header().is_signed ? LongestFile(shape) : unsigned_size)) {
    return BadInput("it goes on past its end");
  }
  const ByteView filter = bytes().subspan(SetHead::kSize, shape.size());
  if (!SecretsEqual(Sha256()(bytes().first(SetHeader::kSize), Signature()), checksum()) ||
      !SecretsEqual(Sha256()(filter), header().filter_digest)) {
    return BadInput("it is damaged or altered: a checksum does not match");
  }
  DM_ASSIGN(filter_, Filter::Parse(shape, filter));
  return OkStatus();
}

bool SetFile::IsSignedBy(const signature::PublicKey& key) const {
  return signature::Verify(key, bytes().first(SetHeader::kSize), Signature());
}

std::string EncodeSetFile(SetHeader header, const BuiltFilter& filter,
                          const std::optional<signature::SecretKey>& signer) {
  header.shape = filter.shape;
  header.is_signed = signer.has_value();
  header.filter_digest = Sha256()(filter.bytes);
  std::string file = header.Encode();
  const std::string signature = signer ? signature::Sign(*signer, file) : "";
  const Digest checksum = Sha256()(file, signature);
  file.reserve(SetHead::kSize + filter.bytes.size() + signature.size());
  file.append(ByteView(checksum).chars()).append(filter.bytes).append(signature);
  return file;
}

}  // namespace darkmatter
