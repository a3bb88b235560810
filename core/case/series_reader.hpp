#pragma once

#include <map>

#include "case/case.hpp"
#include "case/entry.hpp"
#include "case/series.hpp"

namespace nijimi {

// Reads the entries { series = ... } of a case, and puts dated ones on one clock.
class SeriesReader {
 public:
  SeriesReader(const Entry& root, io::Path folder);

  // With rows that span a run. If it is held, each value lasts until the next row.
  Series read(const Entry& entry, const std::string& unit, bool is_held, const Period& run);

  // For a file of another kind, which `file` names and which begins on a date. Puts it on the same
  // clock, and returns when it begins. To be called before any series is read.
  double add_dated(const Entry& file, const io::Date& first);
  const std::optional<io::Date>& start() const { return start_; }
  bool start_has_offset() const { return start_ && start_->zone.offset; }

 private:
  const io::Table& table_of(const Entry& entry);
  std::optional<io::Date> first_date(const Entry& entry);
  double seconds_from_start(const Entry& file, const io::Date& date) const;

  io::Path folder_;
  std::map<io::Path, io::Table> tables_;
  std::optional<io::Date> start_;
  bool is_start_given_ = false;
};

}  // namespace nijimi
