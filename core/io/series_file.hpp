#pragma once

#include "io/date.hpp"
#include "io/table.hpp"

namespace nijimi::io {

struct SeriesRow {
  double time;
  double value;
};

// A CSV file with a column of times or dates, and one or more of values.
class SeriesFile {
 public:
  // What the case says of it. Any of these may be empty.
  struct Choice {
    std::string column;  // a heading, or a number from 1
    std::string unit;
    std::string time_unit;
  };

  explicit SeriesFile(const Path& path);

  // Of the first row, if the rows are dated.
  std::optional<Date> first_date(const Choice& choice) const;

  // In order of time, in seconds from the first date if there is one, and in the wanted unit.
  std::vector<SeriesRow> read(const Choice& choice, const std::string& wanted_unit) const;

 private:
  void find_time_column();
  void read_dates(bool has_clock_column);
  const CsvRow& header_with_unit(int column) const;
  std::vector<double> seconds(const Choice& choice) const;
  int value_column(const std::string& name) const;
  std::vector<double> values(const Choice& choice, const std::string& wanted_unit) const;
  void require_no_marks(const std::vector<double>& values) const;

  Table table_;
  int time_column_ = 0;
  std::vector<Date> dates_;
};

}  // namespace nijimi::io
