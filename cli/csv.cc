#include "cli/csv.h"

#include <algorithm>

namespace darkmatter {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

size_t SkipSpaces(std::string_view text, size_t at) {
  return std::min(text.find_first_not_of(' ', at), text.size());
}

size_t ClosingQuote(std::string_view text, size_t opening) {
  size_t at = text.find('"', opening + 1);
  while (at != kNowhere && text.substr(at + 1).starts_with('"')) at = text.find('"', at + 2);
  return at;
}

size_t CountLineEnds(std::string_view text) {
  size_t count = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    count += text[i] == '\r' || (text[i] == '\n' && (i == 0 || text[i - 1] != '\r'));
  }
  return count;
}

}  // namespace

bool CsvRow::Split(std::string_view all, const CsvDialect& dialect, bool ended) {
  cells.clear();
  fault = Fault::kNone;
  lines = 1;
  const char delimiter = dialect.delimiter.value_or('\n');
  const auto end_of_cell = [&](size_t at) {
    while (at < all.size() && all[at] != delimiter && all[at] != '\n' && all[at] != '\r') ++at;
    return at;
  };
  const auto add = [&](size_t begin, size_t end, bool quoted) {
    cells.push_back({static_cast<uint32_t>(begin), static_cast<uint32_t>(end), quoted});
  };

  size_t at = 0;
  while (true) {
    const size_t opening = SkipSpaces(all, at);
    if (!dialect.quotes || !all.substr(opening).starts_with('"')) {
      add(at, end_of_cell(at), false);
      at = cells.back().end;
    } else if (const size_t closing = ClosingQuote(all, opening); closing != kNowhere) {
      add(opening, closing + 1, true);
      lines += CountLineEnds(all.substr(opening, closing - opening));
      at = end_of_cell(closing + 1);
      if (at != SkipSpaces(all, closing + 1)) fault = Fault::kTextAfterQuote;
    } else {
      add(at, all.size(), false);
      at = all.size();
      fault = Fault::kUnclosedQuote;
    }
    if (at == all.size() || all[at] != dialect.delimiter) break;
    at += dialect.padded && all.substr(at + 1).starts_with(' ') ? 2 : 1;
  }

  const std::string_view rest = all.substr(at);
  if (!ended && (rest.empty() || rest == "\r")) return false;
  text = all.substr(0, at + (rest.starts_with("\r\n") ? 2 : 1));
  return !text.empty();
}

std::string_view CsvRow::Inside(const CsvCell& cell) const {
  const size_t quote = cell.quoted ? 1 : 0;
  return text.substr(cell.begin + quote, cell.end - cell.begin - 2 * quote);
}

SecretBytes CsvRow::Value(const CsvCell& cell) const {
  const std::string_view inside = Inside(cell);
  SecretBytes value(inside.size());
  size_t size = 0;
  for (size_t i = 0; i < inside.size(); i += cell.quoted && inside[i] == '"' ? 2 : 1) {
    value[size++] = inside[i];
  }
  value.resize(size);
  return value;
}

bool CsvRow::IsBlank(const CsvCell& cell) const { return WithoutBlanks(Inside(cell)).empty(); }

size_t CsvRow::Filled() const {
  return std::ranges::count_if(cells, [&](const CsvCell& cell) { return !IsBlank(cell); });
}

size_t CsvRow::Width() const {
  size_t width = cells.size();
  while (width > 0 && IsBlank(cells[width - 1])) --width;
  return width;
}

std::string_view WithoutBlanks(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace darkmatter
