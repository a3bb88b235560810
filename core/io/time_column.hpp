#pragma once

#include "io/date.hpp"
#include "io/table.hpp"

namespace nijimi::io {

// The times of a table's rows.
struct TimeColumn {
  // `name` and `unit` are what the case gives, if anything.
  TimeColumn(const Table& table, const std::string& name, const std::string& unit);

  int index = 0;
  std::optional<Date> first_date;
  std::vector<double> seconds;  // in order; from the first date, if there is one
};

}  // namespace nijimi::io
