#include "io/series_file.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/sum.hpp"
#include "base/text.hpp"
#include "io/heading.hpp"
#include "io/missing.hpp"
#include "io/unit.hpp"

namespace nijimi::io {
namespace {

constexpr const char* date_remedy = "write dates as 2024-02-28 23:00";

// Gives any InputError of `action` the file and line.
template <class Action>
auto blame_row(const Table& table, const CsvRow& row, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    table.refuse(row, error.what());
  }
}

}  // namespace

SeriesFile::SeriesFile(const Path& path) : table_(path) {
  find_time_column();
  const CsvRow& first = table_.rows()[0];
  if (is_date(Table::cell(first, time_column_)))
    read_dates(is_time_of_day(Table::cell(first, time_column_ + 1)));
}

// The first that has dates, or else a heading of time, or else anything.
void SeriesFile::find_time_column() {
  const auto find = [&](const CsvRow& row, const auto& test) {
    time_column_ = static_cast<int>(std::ranges::find_if(row.cells, test) - row.cells.begin());
    return time_column_ < std::ssize(row.cells);
  };
  if (find(table_.rows()[0], is_date) || find(table_.names(), names_time)) return;
  // Short words such as T, h and min name values as often as times.
  const auto has_unit = [](const std::string& cell) {
    return cell.size() > 3 && time_unit_in(cell);
  };
  const auto is_plain = [](const std::string& cell) { return cell == "t"; };
  if (!time_unit_in(Table::cell(table_.names(), 0)) &&
      (find(table_.names(), is_plain) || find(table_.names(), has_unit)))
    return;
  find(table_.rows()[0], [](const std::string& cell) { return !cell.empty(); });
}

void SeriesFile::read_dates(bool has_clock_column) {
  const auto& rows = table_.rows();
  const auto text_of = [&](const CsvRow& row) {
    const std::string& day = Table::cell(row, time_column_);
    return has_clock_column ? day + " " + Table::cell(row, time_column_ + 1) : day;
  };
  // Each is as long as the rows from the first that can be read in its order.
  std::vector<Date> by_month;
  for (const auto& [order, dates] :
       {std::pair{DayOrder::day_first, &dates_}, std::pair{DayOrder::month_first, &by_month}}) {
    for (const CsvRow& row : rows) {
      const auto date = parse_date(text_of(row), order);
      if (!date) break;
      dates->push_back(*date);
    }
  }
  if (by_month.size() > dates_.size()) std::swap(by_month, dates_);
  if (dates_.size() < rows.size()) {
    const CsvRow& row = rows[dates_.size()];
    table_.refuse(row,
                  fmt::format("'{}' is not a date; {}", text_of(row).substr(0, 60), date_remedy));
  }
  if (by_month.size() == rows.size() && by_month != dates_) {
    const CsvRow& row = rows[std::ranges::mismatch(dates_, by_month).in1 - dates_.begin()];
    table_.refuse(row, fmt::format("the day and month of '{}' could be swapped; {}", text_of(row),
                                   date_remedy));
  }

  const auto named = offset_named_in(
      Table::cell(table_.names(), time_column_) + " " + Table::cell(table_.units(), time_column_) +
      " " + Table::cell(table_.names(), time_column_ + (has_clock_column ? 1 : 0)));
  for (std::size_t n = 0; n < rows.size(); ++n) {
    if (!dates_[n].offset) dates_[n].offset = named;
    if (dates_[n].offset.has_value() != dates_[0].offset.has_value())
      table_.refuse(rows[n], "some dates have an offset from UTC and some have none");
  }
}

const CsvRow& SeriesFile::header_with_unit(int column) const {
  return Table::cell(table_.units(), column).empty() ? table_.names() : table_.units();
}

std::optional<Date> SeriesFile::first_date(const Choice& choice) const {
  if (!dates_.empty()) return dates_[0];
  const CsvRow& header = header_with_unit(time_column_);
  const std::string epoch = epoch_in(Table::cell(header, time_column_));
  if (epoch.empty()) return std::nullopt;
  auto date = parse_date(epoch, DayOrder::day_first);
  if (!date || date != parse_date(epoch, DayOrder::month_first))
    table_.refuse(header, fmt::format("'{}' is not a clear date; {}", epoch, date_remedy));
  date->seconds += seconds(choice)[0];
  return date;
}

std::vector<double> SeriesFile::seconds(const Choice& choice) const {
  std::vector<double> times;
  if (!dates_.empty()) {
    if (!choice.time_unit.empty()) table_.refuse(table_.rows()[0], "dates take no time_unit");
    for (const Date& date : dates_) times.push_back(date.seconds - date.offset.value_or(0));
    return times;
  }
  const CsvRow& first = table_.rows()[0];
  if (const std::string& text = Table::cell(first, time_column_);
      !text.empty() && !number_in(text)) {
    table_.refuse(
        first, fmt::format("'{}' is not a number or a date; {}", text.substr(0, 60), date_remedy));
  }
  times = table_.numbers(time_column_);

  const CsvRow& header = header_with_unit(time_column_);
  const std::string& heading = Table::cell(header, time_column_);
  const std::string epoch = epoch_in(heading);
  const std::size_t since = lower_case(heading).find(" since ");
  const std::size_t bracket = heading.find_last_of("([", since);
  const auto stated = time_unit_in(epoch.empty() || bracket == std::string::npos
                                       ? heading
                                       : heading.substr(bracket + 1, since - bracket - 1));
  if (!heading.empty() && !stated && choice.time_unit.empty()) {
    table_.refuse(header, fmt::format("the heading '{}' gives no known unit of time; add "
                                      "time_unit = \"s\", \"min\", \"h\" or \"d\" beside series",
                                      heading));
  }
  // A plain "time" yields to time_unit.
  const bool is_plain = is_called("time", heading) || is_called("t", heading);
  const Conversion to_seconds = blame_row(table_, header, [&] {
    return choose_conversion(is_plain ? "" : stated.value_or(""), choice.time_unit, "s",
                             "time_unit");
  });
  for (double& time : times) time *= to_seconds.scale;
  return times;
}

int SeriesFile::value_column(const std::string& name) const {
  std::vector<int> named;
  std::vector<int> numeric;
  std::vector<std::string> choices;
  for (int column = 0; column < table_.width(); ++column) {
    if (column == time_column_) continue;
    const std::string& heading = Table::cell(table_.names(), column);
    if (is_called(heading, name)) named.push_back(column);
    // A column with no heading before the times is a count of the rows.
    const bool is_count = column < time_column_ && heading.empty() && !table_.names().cells.empty();
    if (is_count || !table_.has_numbers(column)) continue;
    numeric.push_back(column);
    if (choices.size() < 20)
      choices.push_back(heading.empty() ? std::to_string(column + 1) : '"' + heading + '"');
  }
  if (named.size() == 1) return named[0];
  for (const int column : numeric) {
    if (name == std::to_string(column + 1) || (name.empty() && numeric.size() == 1)) return column;
  }
  if (numeric.empty())
    return time_column_ == 0 || !dates_.empty() ? std::max(table_.width() - 1, 1) : 0;
  table_.refuse(table_.names(),
                fmt::format("{}; set column to one of {}",
                            name.empty()    ? "it has several columns of values"
                            : named.empty() ? "it has no column " + name
                                            : "it has several columns called " + name,
                            fmt::join(choices, ", ")));
}

// A usual mark is a value only where others come near it.
void SeriesFile::require_no_marks(const std::vector<double>& values) const {
  const auto is_fill = [](double value) {
    return std::abs(value) >= 1e30 || std::abs(value) == 1e20;
  };
  Extremes others;
  others.add(0);
  for (const double value : values) {
    if (!is_usual_mark(value) && !is_fill(value)) others.add(value);
  }
  const double size = std::max(-others.min, others.max);
  for (std::size_t n = 0; n < values.size(); ++n) {
    const double value = values[n];
    const bool stands_out =
        value < 0 ? value < 2 * others.min : value > 10 * size && value >= (size > 0 ? 999 : 9999);
    if (stands_out && (is_usual_mark(value) || (is_fill(value) && std::abs(value) > 1e6 * size))) {
      table_.refuse(table_.rows()[n],
                    fmt::format("{} is a mark for missing data; fill in the gap or remove the row. "
                                "If it is a true value, round it",
                                value));
    }
  }
}

std::vector<double> SeriesFile::values(const Choice& choice, const std::string& wanted_unit) const {
  const int column = value_column(choice.column);
  std::vector<double> numbers = table_.numbers(column);
  require_no_marks(numbers);

  const CsvRow& header = header_with_unit(column);
  const std::string& heading = Table::cell(header, column);
  StatedUnit stated = wanted_unit.empty() ? StatedUnit{} : unit_in(heading, wanted_unit);
  if (&header == &table_.units()) stated = {stated.unit.empty() ? heading : stated.unit};
  if (stated.is_doubtful && choice.unit.empty()) {
    table_.refuse(
        header,
        fmt::format("in '{}', {} may be a unit or part of a name; give the unit beside series",
                    heading, stated.unit));
  }
  const Conversion conversion = blame_row(table_, header, [&] {
    return choose_conversion(stated.is_doubtful ? "" : stated.unit, choice.unit, wanted_unit);
  });
  std::ranges::transform(numbers, numbers.begin(), conversion);
  return numbers;
}

std::vector<SeriesRow> SeriesFile::read(const Choice& choice,
                                        const std::string& wanted_unit) const {
  const std::vector<double> times = seconds(choice);
  const std::vector<double> numbers = values(choice, wanted_unit);
  const double zero = first_date(choice) ? times[0] : 0;
  const auto& rows = table_.rows();
  std::vector<SeriesRow> series;
  for (std::size_t n = 0; n < rows.size(); ++n) {
    if (!std::isfinite(times[n] - zero) || !std::isfinite(numbers[n]))
      table_.refuse(rows[n], "a number is too large");
    if (n > 0 && times[n] < times[n - 1]) {
      table_.refuse(rows[n], fmt::format("time {} comes after {}; times must not decrease",
                                         Table::cell(rows[n], time_column_),
                                         Table::cell(rows[n - 1], time_column_)));
    }
    series.push_back({times[n] - zero, numbers[n]});
  }
  return series;
}

}  // namespace nijimi::io
