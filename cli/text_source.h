// A file or a pipe, read in blocks through a TextDecoder.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>

#include "cli/text_decoder.h"
#include "core/base/secret.h"
#include "core/base/status.h"
#include "store/files.h"

namespace darkmatter {

class TextSource {
 public:
  // Reads standard input if there is no file, or it is "-".
  static StatusOr<TextSource> Open(const std::optional<std::string>& file);

  // `name` is for errors.
  TextSource(Descriptor file, Path name);

  // What has been read and not yet dropped. ReadMore and Drop end the view's life.
  ByteView text() const { return std::span(text_).subspan(start_); }
  void Drop(size_t size) { start_ += size; }

  // Whether nothing more will join text(), and if the source broke off, why.
  bool ended() const { return ended_; }
  const Status& error() const { return error_; }

  // Waits for one more block. CANCELLED if `stop` is requested first.
  Status ReadMore(const std::stop_token& stop = {});

  // Whether ReadMore can go ahead by that time.
  bool ReadyBy(std::chrono::steady_clock::time_point deadline) const;

  // How much has been read, from 0 to 1, if it is a regular file.
  std::optional<double> Fraction() const;

  const TextDecoder& decoder() const { return decoder_; }

  // "FILE: line N", for errors.
  std::string Place(uint64_t line) const;
  const Path& name() const { return name_; }

 private:
  Descriptor file_;
  Path name_;
  TextDecoder decoder_;
  SecretBytes block_;  // What one read fills.
  SecretBytes text_;
  size_t start_ = 0;
  bool ended_ = false;
  Status error_;
};

// How long, in all, lines that are ready wait for others to join their batch.
inline constexpr std::chrono::milliseconds kLinger{3};

}  // namespace darkmatter
