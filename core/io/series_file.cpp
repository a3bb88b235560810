#include "io/series_file.hpp"

#include <fmt/format.h>

#include <regex>

#include "base/sum.hpp"
#include "base/text.hpp"
#include "io/heading.hpp"
#include "io/missing.hpp"
#include "io/time_column.hpp"
#include "io/unit.hpp"

namespace nijimi::io {
namespace {

// The only other one with numbers. One that has none may still be the one that is meant.
int find_value_column(const Table& table, int time_column) {
  const auto is_gap = [](const std::string& cell) {
    const std::string word = lower_case(cell);
    return word.empty() || word == "na" || word == "n/a" || word == "null" || word == "-";
  };
  bool has_values = false;
  const std::vector<int> columns = table.columns_where([&](int column) {
    const bool is_named = !table.name_of(column).empty();
    // With no heading and before the times, it is a count of the rows.
    if (column == time_column || (column < time_column && !is_named && table.has_header()))
      return false;
    if (table.has_numbers(column)) return has_values = true;
    return is_named && !has_values && column > time_column &&
           is_gap(Table::cell(table.rows()[0], column));
  });
  if (columns.size() > 1) table.ask_for("column", columns, "it has several columns of values");
  if (!columns.empty()) return columns[0];
  return time_column + 1 < table.width() || time_column == 0 ? std::max(table.width() - 1, 1) : 0;
}

std::optional<double> declared_mark(const Table& table) {
  static const std::regex declaration(
      R"((missing|no.?data|fill.?value)[a-z_ ]{0,12}[:=, ]+(-?\d[\d.e+]*))", std::regex::icase);
  for (const std::string& title : table.titles()) {
    if (std::smatch found; std::regex_search(title, found, declaration))
      return parse_number(found.str(2));
  }
  return std::nullopt;
}

// A usual mark is a value only where others come near it.
void require_no_marks(const Table& table, const std::vector<double>& values) {
  const auto is_fill = [](double value) {
    return std::abs(value) >= 1e30 || std::abs(value) == 1e20;
  };
  Extremes others{0, 0};
  for (const double value : values) {
    if (!is_usual_mark(value) && !is_fill(value)) others.add(value);
  }
  const double size = std::max(-others.min, others.max);
  const auto declared = declared_mark(table);
  for (std::size_t n = 0; n < values.size(); ++n) {
    const double value = values[n];
    const bool stands_out = value < 0 ? value < 2 * others.min : value > std::max(4 * size, 99.0);
    if ((value == declared && value != 0) || (stands_out && is_usual_mark(value)) ||
        (is_fill(value) && std::abs(value) > 1e6 * size)) {
      table.refuse(
          table.rows()[n],
          fmt::format(
              "{} is a mark for missing data; fill in the gap. If it is a true value, round it",
              value));
    }
  }
}

// In the headings, or else in a column of units, or else perhaps in a title.
StatedUnit unit_of(const Table& table, int column, const std::string& wanted) {
  StatedUnit unfit;
  const auto headings = table.headings_of(column);
  for (const std::string& heading : headings) {
    StatedUnit stated = unit_in(heading, wanted);
    if (find_conversion(stated.unit, wanted)) return stated;
    if (stated.unit.empty() && heading != table.name_of(column) && is_unit(heading))
      stated.unit = heading;
    if (!stated.unit.empty()) unfit = stated;
  }
  if (!unfit.unit.empty()) return unfit;

  for (const int other : table.columns_where(
           [&](int each) { return lower_case(table.name_of(each)).starts_with("unit"); })) {
    const std::string& unit = Table::cell(table.rows()[0], other);
    for (const CsvRow& row : table.rows()) {
      if (Table::cell(row, other) != unit) table.refuse(row, "the unit changes from row to row");
    }
    if (!unit.empty()) return {unit};
  }
  for (const std::string& title : table.titles()) {
    const StatedUnit stated = unit_in(title, wanted);
    const auto conversion = find_conversion(stated.unit, wanted);
    const bool is_declared = lower_case(title).find("unit") != std::string::npos;
    if (conversion ? !conversion->is_like({}) && (is_declared || !stated.is_doubtful)
                   : is_declared && !stated.unit.empty())
      return {stated.unit, true};
  }
  return {};
}

}  // namespace

std::vector<SeriesRow> read_series(const Table& table, const SeriesChoice& choice,
                                   const std::string& wanted_unit) {
  const TimeColumn times(table, choice.time_column, choice.time_unit);
  const int column = choice.column.empty() ? find_value_column(table, times.index)
                                           : table.column_called(choice.column, "column");
  if (column == times.index)
    table.refuse(table.header(), "column " + choice.column + " has the times");
  const std::vector<double> values = table.numbers(column);
  require_no_marks(table, values);

  const StatedUnit stated =
      wanted_unit.empty() ? StatedUnit{} : unit_of(table, column, wanted_unit);
  if (stated.is_doubtful && choice.unit.empty()) {
    table.refuse(
        table.header(),
        fmt::format("'{}' may or may not be the unit of the values; give the unit beside series",
                    stated.unit));
  }
  const Conversion conversion = table.blame_header([&] {
    return choose_conversion(stated.is_doubtful ? "" : stated.unit, choice.unit, wanted_unit);
  });
  std::vector<SeriesRow> series;
  for (std::size_t n = 0; n < values.size(); ++n) {
    series.push_back({times.seconds[n], conversion(values[n])});
    if (!std::isfinite(series.back().value))
      table.refuse(table.rows()[n], "the value is too large");
  }
  return series;
}

}  // namespace nijimi::io
