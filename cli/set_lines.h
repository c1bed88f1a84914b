// The lines that `set build` and `set check` read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/line_reader.h"
#include "client/evaluator.h"
#include "store/set_file.h"

namespace darkmatter {

class SetLines {
 public:
  // Reads standard input if there is no file, or it is "-".
  static StatusOr<SetLines> Open(const std::optional<std::string>& file);

  const std::string& name() const { return name_; }

  // It must not outlive this object. Where the set takes bytes as they are, it warns of the first
  // line that is not UTF-8, since a file in another encoding would otherwise just fail to match.
  Evaluator::Source Source(const SetHeader& header);

 private:
  SetLines(LineReader reader, std::string name)
      : reader_(std::move(reader)), name_(std::move(name)) {}

  void Watch(const OwnedInputs& lines);

  LineReader reader_;
  std::string name_;
  bool watching_ = false;
  uint64_t watched_ = 0;
};

}  // namespace darkmatter
