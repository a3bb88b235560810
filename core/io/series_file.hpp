#pragma once

#include "io/date.hpp"
#include "io/table.hpp"

namespace nijimi::io {

struct SeriesRow {
  double time;
  double value;
};

// What a case says of a series. Any of these may be empty. A column is a heading, or a number
// from 1.
struct SeriesChoice {
  std::string column{}, unit{}, time_unit{}, time_column{};
};

// In order of time, in seconds from the first date if there is one, and in the wanted unit.
std::vector<SeriesRow> read_series(const Table& table, const SeriesChoice& choice,
                                   const std::string& wanted_unit);

}  // namespace nijimi::io
