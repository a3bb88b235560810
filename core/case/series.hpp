#pragma once

#include <span>

#include "base/period.hpp"
#include "formula/variation.hpp"
#include "io/csv.hpp"

namespace nijimi {

// Values in time, from rows. At a repeated time, the later row holds.
struct Series {
  std::vector<io::SeriesRow> rows;
  bool is_held = false;  // each value lasts until the next row; otherwise it is linear

  double at(double time) const;
  double mean(const Period& period) const;
  formula::Variation variation(const Period& period) const;

 private:
  std::span<const io::SeriesRow> rows_within(const Period& period) const;
};

}  // namespace nijimi
