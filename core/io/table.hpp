#pragma once

// The columns of a CSV file as people and loggers save one, without its titles and comments.

#include <optional>

#include "io/csv.hpp"

namespace nijimi::io {

// With a decimal point or comma.
std::optional<double> number_in(std::string cell);
bool is_date(const std::string& cell);

class Table {
 public:
  explicit Table(const Path& path);

  int width() const { return width_; }
  const std::vector<CsvRow>& rows() const { return rows_; }
  static const std::string& cell(const CsvRow& row, int column);

  // Each is empty if there is none. Some files have a row of units under the names.
  const CsvRow& names() const { return names_; }
  const CsvRow& units() const { return units_; }

  // Refuses a cell that is empty or no number, and a comma that may mark thousands.
  std::vector<double> numbers(int column) const;
  bool has_numbers(int column) const;

  [[noreturn]] void refuse(const CsvRow& row, const std::string& why) const;

 private:
  void read_header(std::span<const CsvRow> above);
  void require_aligned() const;
  bool has_decimal_commas() const;

  Path path_;
  char separator_;
  int width_ = 0;
  CsvRow names_, units_;
  std::vector<CsvRow> rows_;
};

}  // namespace nijimi::io
