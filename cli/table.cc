#include "cli/table.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "core/text/normalize.h"

namespace darkmatter {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kPartSize = size_t{1} << 20;
constexpr std::string_view kRaggedHint = "or give --ragged to count cells from the left";

StatusOr<std::optional<char>> ParseDelimiter(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  if (text == "tab" || text == "\\t") return '\t';
  if (text->size() == 1 && text != "\"" && (text == "\t" || absl::ascii_ispunct(text->front()))) {
    return text->front();
  }
  return BadInput("--delimiter takes one punctuation mark, or the word tab");
}

// Lines may end in CR, LF or both, and quotes may hide some: this is only how far to look ahead.
bool HasEnoughLines(ByteView text) {
  return static_cast<size_t>(std::max(std::ranges::count(text, '\n'),
                                      std::ranges::count(text, '\r'))) > 2 * kHeaderSearchRows;
}

void Note(uint64_t& first, uint64_t line) {
  if (first == 0) first = line;
}

}  // namespace

StatusOr<Table> Table::Open(const TableOptions& options, const std::vector<std::string>& columns) {
  DM_ASSIGN(TextSource source, TextSource::Open(options.file));
  Table table(std::move(source));
  if (!columns.empty()) {
    DM_TRY(table.ReadHeader(options, columns));
  } else if (options.delimiter || options.encoding || options.header_line != 0 || options.ragged) {
    return BadInput("the options for CSV need --column");
  }
  return table;
}

Status Table::ReadHeader(const TableOptions& options, const std::vector<std::string>& columns) {
  is_csv_ = true;
  ragged_ = options.ragged;
  DM_ASSIGN(const std::optional<char> delimiter, ParseDelimiter(options.delimiter));
  if (options.encoding) {
    const std::string name = absl::AsciiStrToLower(*options.encoding);
    if (name == "utf-8" || name == "utf8") encoding_ = Encoding::kUtf8;
    if (name == "windows-1252" || name == "cp1252") encoding_ = Encoding::kWindows1252;
    if (encoding_ == Encoding::kUnknown) return BadInput("--encoding is utf-8 or windows-1252");
  }

  while (!source_.ended() && source_.text().size() <= kMaxRowSize &&
         !HasEnoughLines(source_.text())) {
    DM_TRY(source_.ReadMore());
  }
  mark_ = source_.decoder().mark();
  if (!mark_.empty()) encoding_ = Encoding::kUtf8;

  const std::string_view top = source_.text().chars();
  const bool whole = source_.ended() && source_.error().ok();
  StatusOr<CsvHeader> header =
      CsvHeader::Find(top, whole, columns, {delimiter, options.header_line});
  if (!header.ok()) {
    return WithContext(Shown(source_.name()),
                       source_.error().ok() ? header.status() : source_.error());
  }
  header_ = *std::move(header);
  return OkStatus();
}

StatusOr<TablePart> Table::Next(size_t most, const std::stop_token& stop) {
  TablePart part = {.first_line = line_};
  const auto take = [&](size_t size, uint64_t lines) {
    Append(part.text, source_.text().first(size));
    source_.Drop(size);
    line_ += lines;
  };
  if (line_ == 1) take(header_.size, header_.lines);

  const Clock::time_point deadline = Clock::now() + kLinger;
  const size_t per_row = header_.columns.size();
  while (part.text.size() < kPartSize &&
         (part.rows.empty() || (part.rows.size() + 1) * per_row <= most)) {
    const bool whole = source_.ended() && source_.error().ok();
    if (row_.Split(source_.text().chars(), header_.dialect, whole) &&
        row_.text.size() <= kMaxRowSize && row_.fault != CsvRow::Fault::kUnclosedQuote) {
      AddRow(part);
      take(row_.text.size(), row_.lines);
    } else if (source_.ended() || source_.text().size() > kMaxRowSize) {
      if (part.text.empty()) DM_TRY(WhyNoRow());
      break;
    } else if (part.text.empty() || source_.ReadyBy(deadline)) {
      DM_TRY(source_.ReadMore(stop));
    } else {
      break;
    }
  }
  // Such as a last line with no end: what follows in a pipe or on a terminal should not join it.
  if (!is_csv_ && !part.text.empty() && part.text.back() != '\n' && part.text.back() != '\r') {
    part.text.push_back('\n');
  }
  part.fraction = source_.Fraction();
  return part;
}

Status Table::WhyNoRow() const {
  Status error = source_.error();
  if (source_.text().size() > kMaxRowSize) {
    error = BadInput("the row is over the limit of 1 MiB{}",
                     row_.fault == CsvRow::Fault::kNone ? "" : "; is a closing quote missing?");
  } else if (error.ok() && !source_.text().empty()) {
    error = BadInput("a quote in this row is never closed; was the file cut short?");
  }
  return error.ok() ? error : WithContext(Place(line_), error);
}

void Table::AddRow(TablePart& part) {
  if (row_.fault == CsvRow::Fault::kNone && row_.Width() == 0) return;
  if (encoding_ == Encoding::kUnknown && !IsAscii(row_.text)) {
    Note(IsUtf8(row_.text) ? utf8_line_ : not_utf8_line_, line_);
  }
  StatusOr<std::vector<TablePart::Field>> fields = Fields(part.text.size());
  if (fields.ok() && fields->empty()) return;
  part.rows.push_back({line_, part.text.size(), fields.status()});
  if (fields.ok()) part.rows.back().fields = *std::move(fields);
}

// None if the row is the header again.
StatusOr<std::vector<TablePart::Field>> Table::Fields(size_t offset) {
  std::vector<TablePart::Field> fields;
  if (is_csv_) {
    DM_TRY(CheckShape());
    DM_ASSIGN(const bool repeats, RepeatsHeader());
    if (repeats) return fields;
  }
  for (const size_t column : header_.columns) {
    TablePart::Field& field = fields.emplace_back();
    if (column >= row_.cells.size() || row_.IsBlank(row_.cells[column])) continue;
    field.cell = row_.cells[column];
    DM_ASSIGN(field.value, Decode(row_.Value(field.cell)));
    field.cell.begin += offset;
    field.cell.end += offset;
  }
  return fields;
}

// A row may leave out cells at its end. Any other mismatch can move a value to another column.
Status Table::CheckShape() {
  if (row_.fault != CsvRow::Fault::kNone) {
    return BadInput("text follows a closing quote; inside quotes, write a quote as two");
  }
  const size_t cells = row_.cells.size();
  const size_t expected = header_.cells.size();
  if (ragged_) return OkStatus();
  if (cells > header_.row_cells || row_.Width() > expected) {
    return BadInput(
        "the row has {} cells and the header {}; put quotes around a cell that holds the "
        "delimiter, {}",
        cells, expected, kRaggedHint);
  }
  if (cells >= expected || broken_cells_ + cells - 1 > expected) broken_cells_ = 0;
  if (broken_cells_ != 0) {
    return BadInput(
        "this row and line {} are both short of cells, as if a line break had split a cell; put "
        "quotes around it, {}",
        broken_line_, kRaggedHint);
  }
  if (cells == 1 && expected > 1 && row_.text.find_first_of(",;\t|") != std::string_view::npos) {
    return BadInput("the row seems to have another delimiter than the header; mend it, {}",
                    kRaggedHint);
  }
  if (cells <= std::ranges::max(header_.columns)) {
    Note(short_line_, line_);
    broken_line_ = line_;
    broken_cells_ = cells > 1 ? cells : 0;
  }
  return OkStatus();
}

// As where files were joined. With one column, it might as well be a value.
StatusOr<bool> Table::RepeatsHeader() const {
  const auto name = [&](const CsvCell& cell) { return WithoutBlanks(row_.Inside(cell)); };
  const std::string& first = header_.cells[header_.columns.front()];
  if (row_.cells.size() == 1 || row_.cells.size() != header_.cells.size() ||
      std::ranges::find(row_.cells, first, name) == row_.cells.end()) {
    return false;
  }
  if (std::ranges::equal(row_.cells, header_.cells, {}, name)) return true;

  std::vector<std::string_view> found(row_.cells.size());
  std::ranges::transform(row_.cells, found.begin(), name);
  std::vector<std::string_view> expected(header_.cells.begin(), header_.cells.end());
  std::ranges::sort(found);
  std::ranges::sort(expected);
  if (found != expected) return false;
  return BadInput("a second header has the columns in another order; split the file there");
}

StatusOr<SecretBytes> Table::Decode(SecretBytes value) {
  if (!is_csv_ || IsAscii(value)) return value;
  if (utf8_line_ != 0 && not_utf8_line_ != 0) {
    return BadInput("line {} is UTF-8 and line {} is not; give --encoding utf-8 or windows-1252",
                    utf8_line_, not_utf8_line_);
  }
  if (encoding_ == Encoding::kWindows1252 || not_utf8_line_ != 0) {
    if (encoding_ == Encoding::kUnknown) Note(guessed_line_, line_);
    return FromWindows1252(value);
  }
  if (!IsUtf8(value)) return BadInput("the value is not valid UTF-8");
  return value;
}

SecretBytes Table::Render(const TablePart& part) const {
  const ByteView text = part.text;
  SecretBytes out;
  out.reserve(2 * text.size());
  size_t done = 0;
  std::vector<const TablePart::Field*> replaced;
  for (const TablePart::Row& row : part.rows) {
    replaced.clear();
    for (const TablePart::Field& field : row.fields) {
      if (field.replacement) replaced.push_back(&field);
    }
    std::ranges::sort(replaced, {}, [](const auto* field) { return field->cell.begin; });
    for (const TablePart::Field* field : replaced) {
      const char delimiter = header_.dialect.delimiter.value_or(',');
      const bool quoted = is_csv_ && (field->cell.quoted ||
                                      field->replacement->find(delimiter) != std::string::npos);
      Append(out, text.subspan(done, field->cell.begin - done));
      if (quoted) out.push_back('"');
      Append(out, *field->replacement);
      if (quoted) out.push_back('"');
      done = field->cell.end;
    }
  }
  Append(out, text.subspan(done));
  return mark_.empty() ? out : EncodeText(out, mark_, /*with_mark=*/part.first_line == 1);
}

std::vector<std::string> Table::Warnings() const {
  std::vector<std::string> warnings;
  if (guessed_line_ != 0) {
    warnings.push_back(Place(guessed_line_) +
                       ": this is not UTF-8, so the file was read as Windows-1252; if it is in "
                       "another encoding, convert it to UTF-8");
  }
  if (short_line_ != 0) {
    warnings.push_back(Place(short_line_) +
                       ": this row, and perhaps others, ends before the column; its other cells "
                       "were left as they are");
  }
  return warnings;
}

}  // namespace darkmatter
