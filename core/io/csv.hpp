#pragma once

#include <string>
#include <vector>

#include "io/file.hpp"

namespace nijimi::io {

struct CsvRow {
  int line = 0;
  std::vector<std::string> cells;
};

// With ' ' as the separator, any run of blanks is one, so no cell is empty.
std::vector<std::string> split_csv_line(std::string_view line, char separator);

// Leaves out empty rows. A line that starts with # is one cell.
std::vector<CsvRow> split_csv(std::string_view text, char separator, const Path& path);

// One line, with its line end. Names start with a letter and hold no commas or quotes.
std::string csv_header(const std::vector<std::string>& names);
std::string csv_row(const std::vector<double>& values);

}  // namespace nijimi::io
