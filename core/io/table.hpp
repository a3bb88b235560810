#pragma once

// The columns of a CSV file as people and loggers save one.

#include <functional>
#include <optional>

#include "base/error.hpp"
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

  bool has_header() const { return !header_.empty(); }
  CsvRow header() const { return has_header() ? header_[0] : CsvRow{1, {}}; }
  // A column's name comes first. Some files have its unit and more in rows below that.
  std::vector<std::string> headings_of(int column) const;
  const std::string& name_of(int column) const;
  // The last lines above the header, comments among them.
  const std::vector<std::string>& titles() const { return titles_; }

  std::vector<int> columns_where(const std::function<bool(int)>& test) const;
  // By a heading or a number from 1, as the case gives it under `key`.
  int column_called(const std::string& name, const std::string& key) const;

  // Refuses a cell that is empty or no number, and a comma that may mark thousands.
  std::vector<double> numbers(int column) const;
  bool has_numbers(int column) const;

  [[noreturn]] void refuse(const CsvRow& row, const std::string& why) const;
  [[noreturn]] void ask_for(const std::string& key, const std::vector<int>& columns,
                            const std::string& why) const;

  // Gives any InputError of `action` the file and the header's line.
  template <class Action>
  auto blame_header(const Action& action) const {
    try {
      return action();
    } catch (const InputError& error) {
      refuse(header(), error.what());
    }
  }

 private:
  void read_header(std::vector<CsvRow> above);
  void require_aligned() const;
  bool has_decimal_commas() const;
  void require_clear_points(int column) const;

  Path path_;
  char separator_;
  int width_ = 0;
  std::vector<std::string> titles_;
  std::vector<CsvRow> header_, rows_;
};

}  // namespace nijimi::io
