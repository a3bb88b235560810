#include "io/csv.hpp"

#include <fmt/format.h>

#include <cmath>
#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"

namespace nijimi::io {
namespace {

struct Line {
  int number;
  std::vector<std::string> cells;
};

// The cells that are not empty. A row that lacks a value thus has too few.
std::vector<std::string> split(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (letter == separator && !is_quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (auto& cell : cells) cell = std::string(trimmed(cell));
  std::erase(cells, "");
  return cells;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_line(text));
  return lines;
}

std::optional<double> number_in(std::string cell) {
  std::replace(cell.begin(), cell.end(), ',', '.');
  return parse_number(cell);
}

bool starts_with_number(const std::vector<std::string>& cells) {
  return !cells.empty() && number_in(cells[0]);
}

// The separator that makes the most rows of two numbers. Commas may be decimal ones, so they
// yield to tabs and semicolons.
char find_separator(const std::vector<std::string_view>& lines) {
  const auto rows_with = [&](char separator) {
    return std::count_if(lines.begin(), lines.end(), [&](std::string_view line) {
      const auto cells = split(line, separator);
      return cells.size() > 1 && starts_with_number(cells) && number_in(cells[1]);
    });
  };
  return std::ranges::max(std::string_view("\t;, "), {}, rows_with);
}

bool names_time(const std::string& heading) { return lower_case(heading).starts_with("time"); }

bool names_other_unit(const std::string& heading) {
  const std::regex unit("(^|[^a-z])(ms|mins?|minutes?|h|hrs?|hours?|d|days?|years?)[^a-z0-9]*$");
  return std::regex_search(lower_case(heading.substr(0, 100)), unit);
}

class SeriesReader {
 public:
  explicit SeriesReader(const Path& path) : path_(path) {
    const std::string text = read_text(path);
    const auto lines = lines_of(text);
    separator_ = find_separator(lines);
    bool has_header = false;
    Line heading{};
    for (int n = 0; n < std::ssize(lines); ++n) {
      auto cells = split(lines[n], separator_);
      if (cells.empty() || cells[0].starts_with('#')) continue;
      const bool is_title =
          cells.size() == 1 && lines[n].find_first_of(",;\t") == std::string::npos;
      const bool has_value = has_header && cells.size() > 1 && number_in(cells[1]);
      if (!rows_.empty() || has_value || (starts_with_number(cells) && !is_title)) {
        // Notes beside the two columns are no rivals to them.
        while (cells.size() > 2 && !number_in(cells.back())) cells.pop_back();
        rows_.push_back({n + 1, std::move(cells)});
      } else if (cells.size() >= 2) {
        has_header = names_time(cells[0]) || names_time(cells[1]);
        heading = {n + 1, cells};
        time_column_ = names_time(cells[1]) && !names_time(cells[0]) ? 1 : 0;
      }
    }
    if (!heading.cells.empty() && names_other_unit(heading.cells[time_column_])) {
      refuse(heading, "times must be in seconds, but their heading is '" +
                          heading.cells[time_column_] + "'");
    }
    if (rows_.empty())
      throw InputError(path.string() + " has no rows of time in seconds and value");
  }

  std::vector<SeriesRow> series() const {
    require_clear_commas();
    std::vector<SeriesRow> series;
    for (const Line& row : rows_) {
      if (row.cells.size() != 2) {
        refuse(row,
               fmt::format("expected 2 columns, time and value, but found {}", row.cells.size()));
      }
      const SeriesRow next{number(row, time_column_), number(row, 1 - time_column_)};
      if (!series.empty() && next.time < series.back().time) {
        refuse(row, fmt::format("time {} comes after {}; times must not decrease", next.time,
                                series.back().time));
      }
      series.push_back(next);
    }
    return series;
  }

 private:
  [[noreturn]] void refuse(const Line& row, const std::string& why) const {
    throw InputError(fmt::format("{}:{}: {}", path_.string(), row.number, why));
  }

  double number(const Line& row, int column) const {
    const auto value = number_in(row.cells[column]);
    if (!value || !std::isfinite(*value))
      refuse(row, "'" + row.cells[column] + "' is not a number");
    return *value;
  }

  // "1,500" is one and a half only where the rest of the file shows that commas are decimal.
  void require_clear_commas() const {
    const Line* doubtful = nullptr;
    bool has_decimal_comma = separator_ == ';';
    bool has_point = false;
    for (const Line& row : rows_) {
      for (const std::string& cell : row.cells) {
        has_point = has_point || cell.find('.') != std::string::npos;
        const std::size_t comma = cell.find(',');
        if (comma == std::string::npos) continue;
        doubtful = doubtful != nullptr ? doubtful : &row;
        has_decimal_comma = has_decimal_comma || cell.size() - comma != 4 || cell[0] == '0';
      }
    }
    if (doubtful != nullptr && (has_point || !has_decimal_comma)) {
      refuse(*doubtful,
             "a comma here may mark decimals or thousands; save the numbers with a "
             "decimal point and no thousands separator");
    }
  }

  Path path_;
  char separator_ = ',';
  int time_column_ = 0;
  std::vector<Line> rows_;
};

}  // namespace

std::vector<SeriesRow> read_series(const Path& path) { return SeriesReader(path).series(); }

std::string csv_header(const std::vector<std::string>& names) {
  return fmt::format("{}\n", fmt::join(names, ","));
}

std::string csv_row(const std::vector<double>& values) {
  return fmt::format("{}\n", fmt::join(values, ","));
}

}  // namespace nijimi::io
