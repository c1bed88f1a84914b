// Finds a table's header, and from it the dialect, by looking for the columns that were asked for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/csv.h"
#include "core/base/status.h"

namespace darkmatter {

// The header must be among this many rows from the top.
inline constexpr size_t kHeaderSearchRows = 100;

struct CsvHeader {
  struct Hints {
    std::optional<char> delimiter;
    uint64_t line = 0;  // Counted from 1; 0 if it is not known.
  };

  // `top` is the start of the file, or all of it if `ended`. A column's name matches in any letter
  // case, with any spaces around it, in UTF-8 or Windows-1252.
  //
  // BadInput, with the way out, if there is no such header or there is more than one reading. It
  // quotes nothing of the file, which may have no header at all.
  static StatusOr<CsvHeader> Find(std::string_view top, bool ended,
                                  std::span<const std::string> names, Hints hints);

  CsvDialect dialect;
  size_t size = 0;                 // Of the text up to the end of the header,
  uint64_t lines = 0;              // and its lines.
  std::vector<std::string> cells;  // As CsvRow::Inside gives them.
  std::vector<size_t> columns;     // The place of each of the names.
  size_t row_cells = 0;  // More than the header has, if every row ends in a delimiter of its own.
};

}  // namespace darkmatter
