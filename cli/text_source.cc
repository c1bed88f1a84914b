#include "cli/text_source.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace darkmatter {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kBlockSize = size_t{128} << 10;
constexpr std::chrono::milliseconds kStopInterval{20};

}  // namespace

StatusOr<TextSource> TextSource::Open(const std::optional<std::string>& file) {
  if (file && *file != "-") {
    DM_ASSIGN(Descriptor opened, OpenToRead(*file));
    return TextSource(std::move(opened), *file);
  }
  const Path name = "standard input";
  const int copy = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return FileError("read", name, errno);
  return TextSource(Descriptor(copy), name);
}

TextSource::TextSource(Descriptor file, Path name)
    : file_(std::move(file)), name_(std::move(name)), block_(kBlockSize) {}

Status TextSource::ReadMore(const std::stop_token& stop) {
  while (!ReadyBy(Clock::now() + kStopInterval)) {
    if (stop.stop_requested()) return absl::CancelledError("stopped while waiting for input");
  }
  text_.erase(text_.begin(), text_.begin() + static_cast<ptrdiff_t>(std::exchange(start_, 0)));
  const StatusOr<size_t> count = ReadSome(file_.get(), block_, name_);
  if (!count.ok()) {
    error_ = count.status();
  } else if (*count == 0) {
    error_ = decoder_.Finish(text_);
  } else {
    error_ = decoder_.Feed(std::span(block_).first(*count), text_);
  }
  ended_ = !error_.ok() || *count == 0;
  return OkStatus();
}

bool TextSource::ReadyBy(Clock::time_point deadline) const {
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  pollfd watched{.fd = file_.get(), .events = POLLIN};
  return poll(&watched, 1, static_cast<int>(std::max<int64_t>(wait, 0))) > 0;
}

std::optional<double> TextSource::Fraction() const {
  struct stat facts{};
  if (fstat(file_.get(), &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size == 0) return {};
  const off_t done = lseek(file_.get(), 0, SEEK_CUR) - std::ssize(text());
  return std::clamp(static_cast<double>(done) / static_cast<double>(facts.st_size), 0.0, 1.0);
}

std::string TextSource::Place(uint64_t line) const {
  return fmt::format("{}: line {}", Shown(name_), line);
}

}  // namespace darkmatter
