#include "io/table.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/date.hpp"
#include "io/heading.hpp"

namespace nijimi::io {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t longest_heading = 200;

bool is_datum(const std::string& cell) {
  return cell.find_first_of("0123456789") != std::string::npos &&
         (number_in(cell) || is_date(cell) || is_time_of_day(cell));
}

Count count_data(const Cells& cells) { return std::ranges::count_if(cells, is_datum); }
Count count_filled(const CsvRow& row) {
  return std::ssize(row.cells) - std::ranges::count(row.cells, "");
}

const std::string& first_filled(const CsvRow& row) {
  return *std::ranges::find_if_not(row.cells, &std::string::empty);
}

bool is_comment(const CsvRow& row) { return first_filled(row).starts_with('#'); }

bool is_data_row(const CsvRow& row) {
  if (row.cells.size() < 2 || is_comment(row)) return false;
  return is_datum(first_filled(row)) ||
         (count_data(row.cells) >= 2 && std::ranges::none_of(row.cells, names_time));
}

// The one that makes the most of the last lines into data. Commas may be decimal ones, so they
// yield to tabs and semicolons. Tabs that line numbers up, in rows of any width, are blanks.
char find_separator(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (line.find_first_of("0123456789") != std::string_view::npos) lines.push_back(line);
  }
  lines.erase(lines.begin(), lines.end() - std::min<Count>(std::ssize(lines), 50));
  const auto is_garbled = [](const std::string& cell) {
    return !cell.empty() && std::isdigit(cell[0] & 0x7F) != 0 && !is_datum(cell);
  };
  const auto score = [&](char separator) {
    int sum = 0;
    for (const std::string_view line : lines) {
      const Cells cells = split_csv_line(line, separator);
      if (count_data(cells) >= 2) sum += std::ranges::any_of(cells, is_garbled) ? 2 : 3;
      if (separator != ' ' && cells.size() >= 2 && is_date(cells[0])) sum += 3;
    }
    return sum;
  };
  const char best = std::ranges::max(std::string_view(",\t; "), {}, [&](char separator) {
    const int sum = score(separator);
    return std::pair{sum, sum > 0 && (separator == '\t' || separator == ';')};
  });
  if (best != '\t') return best;
  std::vector<std::size_t> widths;
  for (const std::string_view line : lines) {
    const CsvRow row{0, split_csv_line(line, best)};
    if (count_data(row.cells) < 2) continue;
    if (count_filled(row) != 2 || std::ranges::any_of(row.cells, is_date)) return best;
    if (row.cells.back().empty()) return best;
    widths.push_back(row.cells.size());
  }
  return std::ranges::count(widths, widths.empty() ? 0 : widths[0]) < std::ssize(widths) ? ' '
                                                                                         : best;
}

// A short block of another width, such as a station's place, may come before the header.
std::size_t find_first_row(const std::vector<CsvRow>& rows) {
  const auto first = std::ranges::find_if(rows, is_data_row);
  for (auto row = first; row != rows.end() && row - first < 20; ++row) {
    if (count_filled(*row) < 2 || count_data(row->cells) > 0 || is_comment(*row)) continue;
    const auto is_alike = [&](const CsvRow& other) {
      return count_filled(other) == count_filled(*row) && is_data_row(other);
    };
    const auto next = std::find_if(row, rows.end(), is_data_row);
    if (next != rows.end() && std::none_of(first, row, is_alike)) return next - rows.begin();
    break;
  }
  // A row that has lost its time is no part of the header.
  auto start = first;
  while (start - rows.begin() >= 2 && count_data((start - 1)->cells) > 0 &&
         std::ranges::none_of((start - 1)->cells, names_time) &&
         std::ranges::any_of((start - 2)->cells, names_time) && !is_comment(*(start - 1)))
    --start;
  return start - rows.begin();
}

// Between blanks, a unit in brackets belongs to the word before it.
Cells with_brackets_joined(const Cells& words) {
  Cells cells;
  for (const std::string& word : words) {
    if (!cells.empty() && (word[0] == '(' || word[0] == '[')) {
      cells.back() += " " + word;
    } else {
      cells.push_back(word);
    }
  }
  return cells;
}

}  // namespace

std::optional<double> number_in(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  return parse_number(cell);
}

bool is_date(const std::string& cell) {
  return !number_in(cell) &&
         (parse_date(cell, DayOrder::day_first) || parse_date(cell, DayOrder::month_first));
}

Table::Table(const Path& path) : path_(path) {
  const std::string text = read_text(path);
  separator_ = find_separator(text);
  std::vector<CsvRow> all = split_csv(text, separator_, path);
  const std::size_t first = find_first_row(all);
  for (CsvRow& row : std::span(all).subspan(first)) {
    if (is_comment(row)) continue;
    width_ = std::max(width_, static_cast<int>(row.cells.size()));
    rows_.push_back(std::move(row));
  }
  if (rows_.empty()) throw InputError(path.string() + " has no rows of time and value");
  read_header(std::span(all).first(first));
  require_aligned();
}

void Table::read_header(std::span<const CsvRow> above) {
  std::vector<CsvRow> candidates;
  for (CsvRow row : above) {
    for (std::string& cell : row.cells) cell.resize(std::min(cell.size(), longest_heading));
    const bool is_commented = row.cells.size() == 1 && is_comment(row);
    if (is_commented) row.cells = split_csv_line(row.cells[0].substr(1), separator_);
    if (separator_ == ' ') row.cells = with_brackets_joined(row.cells);
    // NumPy writes its header as a comment.
    const bool is_header =
        !is_commented || (std::ssize(row.cells) == width_ && count_filled(row) >= 2 &&
                          (names_time(row.cells[0]) || time_unit_in(row.cells[0])));
    const bool has_only_units =
        !candidates.empty() && !cell(row, 1).empty() && row.cells[0].empty();
    if (is_header && (count_filled(row) >= 2 || has_only_units)) candidates.push_back(row);
  }
  if (candidates.empty()) return;
  names_ = candidates.back();
  const std::string& first = names_.cells[0];
  const bool has_units = candidates.size() > 1 && !names_time(first) && lower_case(first) != "t" &&
                         (first.empty() || first[0] == '(' || first[0] == '[' ||
                          time_unit_in(first) == lower_case(first)) &&
                         candidates.end()[-2].cells.size() == names_.cells.size() &&
                         count_filled(candidates.end()[-2]) >= 2;
  if (has_units) units_ = std::exchange(names_, candidates.end()[-2]);
  // Headings of several words cannot be told apart, so each column gets them all.
  if (separator_ == ' ' && std::ssize(names_.cells) != count_data(rows_[0].cells) &&
      std::ssize(names_.cells) != width_) {
    names_.cells.assign(
        width_,
        fmt::format("{:.{}}", fmt::format("{}", fmt::join(names_.cells, " ")), longest_heading));
  }
}

void Table::require_aligned() const {
  const Count data_in_first = count_data(rows_[0].cells);
  for (const CsvRow& row : rows_) {
    if (separator_ == ' ' && width_ > 2 && count_data(row.cells) != data_in_first) {
      refuse(row,
             fmt::format("it has {} columns of numbers and the first row {}, so a value may be "
                         "in the wrong one",
                         count_data(row.cells), data_in_first));
    }
    for (auto n = names_.cells.size(); n > 0 && n < row.cells.size(); ++n) {
      if (number_in(row.cells[n]))
        refuse(row, fmt::format("it has a number in column {}, which has no heading", n + 1));
    }
  }
}

const std::string& Table::cell(const CsvRow& row, int column) {
  static const std::string none;
  return column < std::ssize(row.cells) ? row.cells[column] : none;
}

bool Table::has_numbers(int column) const {
  return std::ranges::any_of(
      rows_, [&](const CsvRow& row) { return number_in(cell(row, column)).has_value(); });
}

// "1,500" is one and a half only where the rest of the file shows that commas are decimal.
bool Table::has_decimal_commas() const {
  bool is_shown = separator_ == ';';
  for (const CsvRow& row : rows_) {
    for (const std::string& cell : row.cells) {
      if (!number_in(cell)) continue;
      if (cell.find('.') != std::string::npos) return false;
      const std::size_t comma = cell.find(',');
      is_shown =
          is_shown || (comma != std::string::npos && (cell.size() - comma != 4 || cell[0] == '0'));
    }
  }
  return is_shown;
}

std::vector<double> Table::numbers(int column) const {
  const bool may_have_commas = has_decimal_commas();
  std::vector<double> values;
  values.reserve(rows_.size());
  for (const CsvRow& row : rows_) {
    const std::string& text = cell(row, column);
    if (text.empty())
      refuse(row,
             fmt::format("column {} is empty; fill in the gap, or remove the row", column + 1));
    const auto value = number_in(text);
    if (!value || !std::isfinite(*value))
      refuse(row, fmt::format("'{}' is not a number", text.substr(0, 60)));
    if (!may_have_commas && text.find(',') != std::string::npos) {
      refuse(row,
             "a comma here may mark decimals or thousands; save the numbers with a decimal point "
             "and no thousands separator");
    }
    values.push_back(*value);
  }
  return values;
}

void Table::refuse(const CsvRow& row, const std::string& why) const {
  throw InputError(fmt::format("{}:{}: {}", path_.string(), std::max(row.line, 1), why));
}

}  // namespace nijimi::io
