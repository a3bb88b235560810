#include "case/series_reader.hpp"

#include <fmt/format.h>

#include "io/time_column.hpp"

namespace nijimi {
namespace {

using Rows = std::vector<io::SeriesRow>;

constexpr double most_repeated_rows = 1e7;
constexpr double day = 86400;

void find_series(const Entry& entry, std::vector<Entry>& found) {
  if (entry.is_table() && entry["series"].is_text()) return found.push_back(entry);
  for (const Entry& part : entry.parts()) find_series(part, found);
}

io::SeriesChoice choice_in(const Entry& entry) {
  const auto text = [&](const char* key) { return entry[key] ? entry[key].text() : ""; };
  const auto column = [&](const char* key) {
    return entry[key] && !entry[key].is_text() ? exact(entry[key].whole_number()) : text(key);
  };
  return {column("column"), text("unit"), text("time_unit"), column("time_column")};
}

// From row to row, if there are enough rows and that is always the same. Otherwise 0.
double even_interval(const Rows& rows, Count fewest_rows) {
  if (std::ssize(rows) < fewest_rows) return 0;
  const double interval =
      (rows.back().time - rows.front().time) / static_cast<double>(rows.size() - 1);
  const auto is_uneven = [&](const io::SeriesRow& row, const io::SeriesRow& next) {
    return std::abs(next.time - row.time - interval) > 0.01 * interval;
  };
  return std::ranges::adjacent_find(rows, is_uneven) == rows.end() ? interval : 0;
}

// From the first row to the last, unless one more interval makes whole days, a week or a year, as
// it does of 24 or 8760 hourly rows.
double natural_period(const Rows& rows) {
  const double span = rows.back().time - rows.front().time;
  if (rows.size() == 12 && std::abs(span / day - 335) < 4) return 365 * day;  // months
  const double interval = even_interval(rows, 4);
  const double days = std::round((span + interval) / day);
  const bool is_whole = std::abs(span + interval - days * day) < 0.01 * interval;
  return is_whole && (interval < 0.9 * day || days == 7 || days == 365 || days == 366) ? days * day
                                                                                       : span;
}

Rows repeated(const Rows& rows, const Entry& repeat, const Period& run) {
  const double span = rows.back().time - rows.front().time;
  const double period = repeat.is_true() ? natural_period(rows) : repeat.positive();
  if (period < span) repeat.refuse("is shorter than the series, which lasts " + brief(span) + " s");
  if (!(period > 0)) repeat.refuse("needs rows at two times or more");
  const double first = std::floor((run.from - rows.front().time) / period);
  const double cycles = std::ceil((run.to - rows.front().time) / period) + 1 - first;
  if (!(cycles * static_cast<double>(rows.size()) <= most_repeated_rows))
    repeat.refuse(fmt::format("would make more than {} rows", most_repeated_rows));
  Rows all;
  for (int cycle = 0; cycle < cycles; ++cycle) {
    for (const io::SeriesRow& row : rows) {
      const double time = row.time + (first + cycle) * period;
      all.push_back({all.empty() ? time : std::max(time, all.back().time), row.value});
    }
  }
  return all;
}

// Whether the rows cover the run. In a long, evenly spaced record, one end may fall short by an
// interval, since each row stands for one.
bool spans(const Rows& rows, bool is_held, const Period& run) {
  const double slack = 1e-9 * run.to;
  const double interval = 1.001 * even_interval(rows, 10);
  const double late = rows.front().time - run.from;
  // Rain that has stopped stays stopped.
  const double early = is_held && rows.back().value == 0 ? 0 : run.to - rows.back().time;
  return (late <= slack && early <= interval + slack) ||
         (!is_held && late <= interval && early <= slack);
}

// Some gauges leave out the rows with no rain, or those that they have lost.
void require_no_rows_left_out(const Entry& entry, const io::Table& table, const Rows& rows) {
  if (rows.size() < 6) return;
  std::vector<double> intervals;
  for (std::size_t n = 1; n < rows.size(); ++n)
    intervals.push_back(rows[n].time - rows[n - 1].time);
  std::vector<double> sorted = intervals;
  std::ranges::sort(sorted);
  const double usual = sorted[0];
  if (usual == 0 || sorted[sorted.size() * 2 / 3] > 1.01 * usual) return;
  for (std::size_t n = 0; n < intervals.size(); ++n) {
    if (rows[n].value == 0 || intervals[n] < 2.5 * usual) continue;
    entry["series"].blame([&] {
      table.refuse(table.rows()[n], fmt::format("this value would last {} s, where most last {} s; "
                                                "add a row that says what follows it",
                                                intervals[n], usual));
    });
  }
}

}  // namespace

SeriesReader::SeriesReader(const Entry& root, io::Path folder) : folder_(std::move(folder)) {
  if (const Entry start = root["time"]["start"]) {
    start_ = start.date();
    is_start_given_ = true;
    return;
  }
  std::vector<Entry> entries;
  find_series(root, entries);
  for (const Entry& entry : entries) {
    if (const auto date = first_date(entry)) add_dated(entry["series"], *date);
  }
}

double SeriesReader::add_dated(const Entry& file, const io::Date& first) {
  if (!is_start_given_ && (!start_ || seconds_from_start(file, first) < 0)) start_ = first;
  return seconds_from_start(file, first);
}

const io::Table& SeriesReader::table_of(const Entry& entry) {
  const Entry name = entry["series"];
  if (name.text().empty()) name.refuse("must name a file");
  const io::Path path = folder_ / name.text();
  return *name.blame([&] { return &tables_.try_emplace(path, path).first->second; });
}

std::optional<io::Date> SeriesReader::first_date(const Entry& entry) {
  const io::Table& file = table_of(entry);
  const auto choice = choice_in(entry);
  return entry["series"].blame(
      [&] { return io::TimeColumn(file, choice.time_column, choice.time_unit).first_date; });
}

double SeriesReader::seconds_from_start(const Entry& file, const io::Date& date) const {
  const io::Date start = start_.value_or(date);
  if (date.zone.offset.has_value() != start.zone.offset.has_value() &&
      !(is_start_given_ && start.zone.offset)) {
    file.refuse(
        "some dates of the case have an offset from UTC and some have none; give time.start with "
        "the offset of those that have none, as in 2024-02-28T23:00:00+09:00");
  }
  if (!date.zone.name.empty() &&
      (start.zone.offset || (!start.zone.name.empty() && start.zone.name != date.zone.name))) {
    file.refuse("its dates are in " + date.zone.name +
                ", and others of the case may not be; write that as an offset, such as UTC+9");
  }
  return date.seconds_after(start);
}

Series SeriesReader::read(const Entry& entry, const std::string& unit, bool is_held,
                          const Period& run) {
  entry.allow_only({"series", "column", "unit", "time_column", "time_unit", "repeat"});
  const io::Table& file = table_of(entry);
  const auto choice = choice_in(entry);
  Rows rows = entry["series"].blame([&] { return io::read_series(file, choice, unit); });
  const auto date = first_date(entry);
  if (date && is_held) require_no_rows_left_out(entry, file, rows);
  const double shift = date ? seconds_from_start(entry["series"], *date) : 0;
  for (io::SeriesRow& row : rows) row.time += shift;

  const Entry repeat = entry["repeat"];
  if (repeat && !repeat.is_false()) rows = repeated(rows, repeat, run);
  if (run.to > 0 && !spans(rows, is_held, run)) {
    entry["series"].refuse(fmt::format(
        "{} runs from {} to {} s, which does not span the run, 0 to {} s{}", entry["series"].text(),
        rows.front().time, rows.back().time, run.to, date ? "; time.start is the date of 0" : ""));
  }
  return {std::move(rows), is_held};
}

}  // namespace nijimi
