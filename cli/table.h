// Reads some columns of a CSV file, or whole lines, in parts and in constant memory, and writes the
// file again with other values there (docs/pseudonymize.md).
//
// A CSV file keeps every other byte, and its encoding. Lines come out in UTF-8, as `eval` reads
// them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "cli/csv.h"
#include "cli/csv_header.h"
#include "cli/text_source.h"
#include "core/base/secret.h"
#include "core/base/status.h"

namespace darkmatter {

inline constexpr size_t kMaxRowSize = size_t{1} << 20;

// As the command line gives them.
struct TableOptions {
  std::optional<std::string> file;
  std::optional<std::string> delimiter;
  std::optional<std::string> encoding;
  uint64_t header_line = 0;
  bool ragged = false;
};

// Whole rows of the file.
struct TablePart {
  struct Field {
    CsvCell cell;       // Its place in `text`.
    SecretBytes value;  // In UTF-8, if the file is CSV. Empty if the cell is blank or absent.
    std::optional<std::string> replacement;  // ASCII, with no quote or line end.
  };

  struct Row {
    uint64_t line = 0;
    size_t begin = 0;           // In `text`.
    Status problem;             // Why the fields cannot be told, in which case there are none.
    std::vector<Field> fields;  // One for each column that was asked for.
  };

  SecretBytes text;       // Empty at the end of the file.
  std::vector<Row> rows;  // Not those that are blank, or above or part of the header.
  uint64_t first_line = 0;
  std::optional<double> fraction;  // Of the file, up to here.
};

// One thread may read while another writes.
class Table {
 public:
  // With no columns, each line is one field. BadInput if the header cannot be found.
  static StatusOr<Table> Open(const TableOptions& options, const std::vector<std::string>& columns);

  // About `most` values or 1 MiB, and fewer if the source pauses. BadInput, once the rows before it
  // are delivered, for a row over kMaxRowSize, a quote that is never closed or broken UTF-16.
  StatusOr<TablePart> Next(size_t most, const std::stop_token& stop = {});

  // The bytes to write for a part, with its replacements.
  SecretBytes Render(const TablePart& part) const;

  bool is_csv() const { return is_csv_; }

  // "FILE: line N", for errors.
  std::string Place(uint64_t line) const { return source_.Place(line); }

  // What was taken on trust so far, for the user to hear of.
  std::vector<std::string> Warnings() const;

 private:
  enum class Encoding { kUnknown, kUtf8, kWindows1252 };

  explicit Table(TextSource source) : source_(std::move(source)) {}

  Status ReadHeader(const TableOptions& options, const std::vector<std::string>& columns);
  Status WhyNoRow() const;
  void AddRow(TablePart& part);
  StatusOr<std::vector<TablePart::Field>> Fields(size_t offset);
  Status CheckShape();
  StatusOr<bool> RepeatsHeader() const;
  StatusOr<SecretBytes> Decode(SecretBytes value);

  TextSource source_;
  bool is_csv_ = false;
  bool ragged_ = false;
  CsvHeader header_ = {.dialect = {.quotes = false}, .columns = {0}};
  std::string mark_;  // The byte order mark to write.
  Encoding encoding_ = Encoding::kUnknown;

  CsvRow row_;
  uint64_t line_ = 1;  // Where row_ begins.

  // Lines, or 0 for none: the first of each kind of text that is not ASCII, the first value that
  // was taken for Windows-1252, and the first row that lacks a column.
  uint64_t utf8_line_ = 0;
  uint64_t not_utf8_line_ = 0;
  uint64_t guessed_line_ = 0;
  uint64_t short_line_ = 0;

  // The row before, if it lacks a column and so may be only the start of one; else no cells.
  uint64_t broken_line_ = 0;
  size_t broken_cells_ = 0;
};

}  // namespace darkmatter
