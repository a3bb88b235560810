#include "case/series_reader.hpp"

#include <fmt/format.h>

namespace nijimi {
namespace {

using Rows = std::vector<io::SeriesRow>;

constexpr double most_repeated_rows = 1e7;
constexpr double day = 86400;

void find_series(const Entry& entry, std::vector<Entry>& found) {
  if (entry.is_table() && entry["series"].is_text()) return found.push_back(entry);
  for (const Entry& part : entry.parts()) find_series(part, found);
}

io::SeriesFile::Choice choice_in(const Entry& entry) {
  const auto text = [&](const char* key) { return entry[key] ? entry[key].text() : ""; };
  const Entry column = entry["column"];
  return {column && !column.is_text() ? exact(column.whole_number()) : text("column"), text("unit"),
          text("time_unit")};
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

// In a long, even record, the row at one end stands for a whole interval.
bool spans(const Rows& rows, bool is_held, const Period& run) {
  const double slack = 1e-9 * run.to;
  const double interval = 1.001 * even_interval(rows, 10);
  const double late = rows.front().time - run.from;
  // Rain that has stopped stays stopped.
  const double early = is_held && rows.back().value == 0 ? 0 : run.to - rows.back().time;
  return (late <= slack && early <= interval + slack) ||
         (!is_held && late <= interval && early <= slack);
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
    const auto date = first_date(entry);
    if (date && (!start_ || seconds_from_start(entry, *date) < 0)) start_ = date;
  }
}

const io::SeriesFile& SeriesReader::file_of(const Entry& entry) {
  const Entry name = entry["series"];
  if (name.text().empty()) name.refuse("must name a file");
  const io::Path path = folder_ / name.text();
  return *name.blame([&] { return &files_.try_emplace(path, path).first->second; });
}

std::optional<io::Date> SeriesReader::first_date(const Entry& entry) {
  const io::SeriesFile& file = file_of(entry);
  const auto choice = choice_in(entry);
  return entry["series"].blame([&] { return file.first_date(choice); });
}

double SeriesReader::seconds_from_start(const Entry& entry, const io::Date& date) const {
  const io::Date start = start_.value_or(date);
  if (date.offset.has_value() != start.offset.has_value() && !(is_start_given_ && start.offset)) {
    entry["series"].refuse(
        "some dates of the case have an offset from UTC and some have none; give time.start with "
        "the offset of those that have none, as in 2024-02-28T23:00:00+09:00");
  }
  return date.seconds - start.seconds - (date.offset ? *date.offset - start.offset.value_or(0) : 0);
}

Series SeriesReader::read(const Entry& entry, const std::string& unit, bool is_held,
                          const Period& run) {
  entry.allow_only({"series", "column", "unit", "time_unit", "repeat"});
  const io::SeriesFile& file = file_of(entry);
  const auto choice = choice_in(entry);
  Rows rows = entry["series"].blame([&] { return file.read(choice, unit); });
  const auto date = first_date(entry);
  const double shift = date ? seconds_from_start(entry, *date) : 0;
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
