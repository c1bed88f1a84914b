#include "cli/csv_header.h"

#include <algorithm>

#include "cli/text_decoder.h"
#include "core/text/normalize.h"

namespace darkmatter {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";

// The form in which names are compared.
std::string Folded(ByteView name) {
  static const Normalizer fold = *Normalizer::Parse("trim,lower");
  StatusOr<SecretBytes> folded = fold(name);
  if (!folded.ok()) folded = fold(FromWindows1252(name).value_or(SecretBytes()));
  return ByteView(*folded).ToString();
}

// The top of the file under one delimiter.
class Reading {
 public:
  Reading(std::string_view top, bool ended, char delimiter) : delimiter_(delimiter) {
    uint64_t line = 1;
    for (CsvRow row; rows_.size() < kHeaderSearchRows && row.Split(top, {delimiter}, ended);) {
      top.remove_prefix(row.text.size());
      rows_.push_back(row);
      first_lines_.push_back(line);
      line += row.lines;
    }
  }

  // Looks for the widest row that has all the names, since a title can have them too. Gives how
  // many of them the best row has.
  size_t Search(std::span<const std::string> names, uint64_t only_line) {
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (only_line != 0 && first_lines_[i] != only_line) continue;
      std::vector<std::vector<size_t>> places(names.size());
      for (size_t cell = 0; cell < rows_[i].cells.size(); ++cell) {
        if (rows_[i].IsBlank(rows_[i].cells[cell])) continue;
        const auto name = std::ranges::find(names, Folded(rows_[i].Value(rows_[i].cells[cell])));
        if (name != names.end()) places[name - names.begin()].push_back(cell);
      }
      const size_t found = names.size() - std::ranges::count(places, std::vector<size_t>());
      const bool all = found == names.size();
      if (all && !first_match_) first_match_ = i;
      if (places_.empty() || found > found_ || (all && rows_[i].Width() > width())) {
        header_ = i;
        found_ = found;
        places_ = std::move(places);
      }
    }
    return found_;
  }

  size_t width() const { return places_.empty() ? 0 : rows_[header_].Width(); }
  size_t cells() const { return places_.empty() ? 0 : rows_[header_].cells.size(); }
  uint64_t line() const { return first_lines_[header_]; }

  // What is above the header is printed as it is, so it must not be rows of the table.
  Status CheckTitle() const {
    const CsvRow& header = rows_[header_];
    if (header_ == 1 && cells() == 1) return OkStatus();
    for (size_t i = header_; i-- > 0;) {
      if (rows_[i].Width() == 0) break;
      const size_t filled = rows_[i].Filled();
      if ((rows_[i].Width() >= width() && 2 * filled > header.Filled()) ||
          (i == first_match_ && filled > 1)) {
        return BadInput(
            "line {0} looks like the header, but line {1} above it looks like part of the table; "
            "if line {0} is the header, give --header-line {0}",
            line(), first_lines_[i]);
      }
    }
    return OkStatus();
  }

  StatusOr<std::vector<size_t>> Columns(std::span<const std::string> names) const {
    std::vector<size_t> columns;
    for (size_t i = 0; i < names.size(); ++i) {
      if (found_ == 0 || places_[i].empty()) {
        return BadInput(
            "found no column named {} in a header among the first {} rows; check its spelling, and "
            "that cells are separated by commas, semicolons or tabs",
            Quoted(names[i]), kHeaderSearchRows);
      }
      if (places_[i].size() > 1) {
        return BadInput("line {}: columns {} and {} are both named {}; rename one", line(),
                        places_[i][0] + 1, places_[i][1] + 1, Quoted(names[i]));
      }
      columns.push_back(places_[i][0]);
    }
    return columns;
  }

  CsvHeader Describe(std::vector<size_t> columns) const {
    const CsvRow& row = rows_[header_];
    CsvHeader header = {
        .dialect = {delimiter_}, .lines = line() + row.lines - 1, .columns = std::move(columns)};
    for (size_t i = 0; i <= header_; ++i) header.size += rows_[i].text.size();
    const auto follows_space = [&](const CsvCell& cell) {
      return row.IsBlank(cell) || row.text[cell.begin - (cell.quoted ? 1 : 0)] == ' ';
    };
    header.dialect.padded =
        width() > 1 && std::all_of(row.cells.begin() + 1, row.cells.end(), follows_space);
    for (const CsvCell& cell : row.cells)
      header.cells.emplace_back(WithoutBlanks(row.Inside(cell)));

    std::vector<size_t> counts;
    for (size_t i = header_ + 1; i < rows_.size(); ++i) {
      if (rows_[i].Width() > 0) counts.push_back(rows_[i].cells.size());
    }
    header.row_cells = std::max(cells(), counts.size() < 2 ? 0 : std::ranges::min(counts));
    return header;
  }

 private:
  char delimiter_;
  std::vector<CsvRow> rows_;
  std::vector<uint64_t> first_lines_;

  size_t header_ = 0;
  size_t found_ = 0;
  std::vector<std::vector<size_t>> places_;  // For each name, the header's cells that have it.
  std::optional<size_t> first_match_;
};

// Excel's first line, "sep=;".
std::optional<char> DeclaredDelimiter(std::string_view top) {
  const std::string_view line = top.substr(top.starts_with('"') ? 1 : 0, 6);
  if (line.size() < 6 || Folded(line.substr(0, 4)) != "sep=" || !IsAscii(line) ||
      line.find_first_of("\"\r\n") != 5) {
    return std::nullopt;
  }
  return line[4];
}

Status CheckIsText(std::string_view top) {
  if (top.empty()) return BadInput("it is empty, and a table needs a header");
  if (top.starts_with("PK\x03\x04") || top.starts_with("\xd0\xcf\x11\xe0")) {
    return BadInput("this is a spreadsheet or an archive; save the table as CSV");
  }
  if (top.starts_with("\x1f\x8b")) return BadInput("this is compressed; pipe it through zcat");
  if (top.substr(0, 4).find('\0') != std::string_view::npos) {
    return BadInput("this looks like UTF-32, or UTF-16 with no byte order mark; save it as UTF-8");
  }
  return OkStatus();
}

}  // namespace

StatusOr<CsvHeader> CsvHeader::Find(std::string_view top, bool ended,
                                    std::span<const std::string> names, Hints hints) {
  std::vector<std::string> folded;
  for (const std::string& name : names) {
    if (std::ranges::count(folded, Folded(name)) > 0) {
      return BadInput("the column {} is asked for twice", Quoted(name));
    }
    folded.push_back(Folded(name));
  }
  DM_TRY(CheckIsText(top));
  if (!hints.delimiter) hints.delimiter = DeclaredDelimiter(top);

  std::optional<Reading> best;
  size_t most_found = 0;
  for (const char delimiter :
       hints.delimiter ? std::string_view(&*hints.delimiter, 1) : kDelimiters) {
    Reading reading(top, ended, delimiter);
    const size_t found = reading.Search(folded, hints.line);
    if (found == names.size() && most_found == found && reading.width() > 1 && best->width() > 1) {
      return BadInput("line {}: the header can be split in more than one way; give --delimiter",
                      best->line());
    }
    if (!best || std::pair(found, reading.cells()) > std::pair(most_found, best->cells())) {
      best = std::move(reading);
      most_found = found;
    }
  }

  DM_ASSIGN(std::vector<size_t> columns, best->Columns(names));
  if (hints.line == 0) DM_TRY(best->CheckTitle());
  CsvHeader header = best->Describe(std::move(columns));
  if (header.cells.size() == 1 && !hints.delimiter) header.dialect.delimiter.reset();
  return header;
}

}  // namespace darkmatter
