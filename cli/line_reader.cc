#include "cli/line_reader.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/oprf/suite.h"

namespace darkmatter {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kBlockSize = size_t{128} << 10;
constexpr size_t kBatchSize = size_t{1} << 20;
// How long, in all, lines that are ready wait for others to join them.
constexpr std::chrono::milliseconds kLinger{3};
constexpr std::chrono::milliseconds kStopInterval{20};

Status TooLong() { return BadInput("the input is over the limit of {} bytes", kMaxInputSize); }

}  // namespace

StatusOr<LineReader> LineReader::Open(const std::optional<std::string>& file, Format format) {
  if (file && *file != "-") {
    DM_ASSIGN(Descriptor opened, OpenToRead(*file));
    return LineReader(std::move(opened), *file, format);
  }
  const Path name = "standard input";
  const int copy = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return FileError("read", name, errno);
  return LineReader(Descriptor(copy), name, format);
}

LineReader::LineReader(Descriptor file, Path name, Format format)
    : file_(std::move(file)), name_(std::move(name)), format_(format), block_(kBlockSize) {}

StatusOr<OwnedInputs> LineReader::Next(size_t max_lines, const std::stop_token& stop) {
  DM_CHECK(max_lines > 0);
  DM_TRY(error_);
  lines_.clear();
  split_ = 0;

  std::optional<Clock::time_point> deadline;
  while (true) {
    Split(max_lines);
    if (ended_ || !error_.ok() || lines_.size() == max_lines || split_ >= kBatchSize) break;
    if (lines_.empty()) {
      if (stop.stop_requested()) return absl::CancelledError("stopped while waiting for input");
      if (!Readable(kStopInterval)) continue;
    } else {
      if (!deadline) deadline = Clock::now() + kLinger;
      if (!Readable(*deadline - Clock::now())) break;
    }
    ReadMore();
  }

  OwnedInputs batch = format_ == Format::kHex ? TakeHex() : TakeText();
  start_ += split_;
  delivered_ += batch.inputs.size();
  if (batch.inputs.empty()) DM_TRY(error_);
  return batch;
}

size_t LineReader::Longest() const { return (format_ == Format::kHex ? 2 : 1) * kMaxInputSize; }

// Adds to lines_ those that are complete.
void LineReader::Split(size_t max_lines) {
  const std::string_view text = Unread().chars();
  const size_t longest = Longest();
  while (lines_.size() < max_lines && split_ < kBatchSize) {
    size_t end = text.find('\n', split_);
    size_t next = end + 1;
    if (end != std::string_view::npos) {
      if (end > split_ && text[end - 1] == '\r') --end;
    } else {
      // The last byte may yet prove to be the CR of a CRLF.
      if (text.size() - split_ > longest + 1) return Fail(lines_.size(), TooLong());
      if (!source_error_.ok()) return Fail(lines_.size(), source_error_);
      if (!ended_ || split_ == text.size()) return;
      end = next = text.size();
    }
    if (end - split_ > longest) return Fail(lines_.size(), TooLong());
    lines_.push_back({static_cast<uint32_t>(split_), static_cast<uint32_t>(end - split_)});
    split_ = next;
  }
}

bool LineReader::Readable(Clock::duration patience) const {
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(patience).count();
  pollfd watched{.fd = file_.get(), .events = POLLIN};
  return poll(&watched, 1, static_cast<int>(std::max<int64_t>(milliseconds, 0))) > 0;
}

void LineReader::ReadMore() {
  text_.erase(text_.begin(), text_.begin() + static_cast<ptrdiff_t>(std::exchange(start_, 0)));
  const StatusOr<size_t> count = ReadSome(file_.get(), block_, name_);
  if (!count.ok()) {
    source_error_ = count.status();
  } else if (*count == 0) {
    source_error_ = decoder_.Finish(text_);
  } else {
    source_error_ = decoder_.Feed(std::span(block_).first(*count), text_);
  }
  ended_ = !source_error_.ok() || *count == 0;
}

OwnedInputs LineReader::TakeText() {
  OwnedInputs batch{.bytes = SecretBytes(split_)};
  std::copy_n(Unread().begin(), split_, batch.bytes.begin());
  batch.inputs.reserve(lines_.size());
  for (const Line line : lines_)
    batch.inputs.emplace_back(batch.bytes.data() + line.start, line.size);
  return batch;
}

OwnedInputs LineReader::TakeHex() {
  OwnedInputs batch{.bytes = SecretBytes(split_ / 2)};
  batch.inputs.reserve(lines_.size());
  const std::string_view text = Unread().chars();
  MutableBytes room = batch.bytes;
  for (const Line line : lines_) {
    const MutableBytes input = room.first(line.size / 2);
    if (!ReadHex(text.substr(line.start, line.size), input)) {
      Fail(batch.inputs.size(), BadInput("expected pairs of hex digits and nothing else"));
      break;
    }
    batch.inputs.emplace_back(input.data(), input.size());
    room = room.subspan(input.size());
  }
  return batch;
}

// `index` is the bad line's place in this batch.
void LineReader::Fail(size_t index, const Status& error) {
  error_ = WithContext(fmt::format("{}: line {}", Shown(name_), delivered_ + index + 1), error);
}

}  // namespace darkmatter
