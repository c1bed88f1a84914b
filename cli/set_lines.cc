#include "cli/set_lines.h"

#include "cli/output.h"

namespace darkmatter {

StatusOr<SetLines> SetLines::Open(const std::optional<std::string>& file) {
  DM_ASSIGN(LineReader reader, LineReader::Open(file, LineReader::Format::kText));
  return SetLines(std::move(reader), file && file != "-" ? Shown(*file) : "standard input");
}

Evaluator::Source SetLines::Source(const SetHeader& header) {
  watching_ = !header.normalizer;
  return [this](size_t most, const std::stop_token& stop) {
    StatusOr<OwnedInputs> lines = reader_.Next(most, stop);
    if (lines.ok() && watching_) Watch(*lines);
    return lines;
  };
}

void SetLines::Watch(const OwnedInputs& lines) {
  for (const ByteView line : lines.inputs) {
    ++watched_;
    if (IsUtf8(line)) continue;
    Warn(
        fmt::format("{}: line {} is not UTF-8; it and any others like it match only the same bytes",
                    name_, watched_));
    watching_ = false;
    return;
  }
}

}  // namespace darkmatter
