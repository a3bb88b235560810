#pragma once

#include <string>
#include <vector>

#include "io/file.hpp"

namespace nijimi::io {

struct SeriesRow {
  double time;
  double value;
};

// Reads two columns, time and value, in order of time, as spreadsheets save them.
std::vector<SeriesRow> read_series(const Path& path);

// One line, with its line end. Names start with a letter and hold no commas or quotes.
std::string csv_header(const std::vector<std::string>& names);
std::string csv_row(const std::vector<double>& values);

}  // namespace nijimi::io
