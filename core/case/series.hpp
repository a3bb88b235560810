#pragma once

#include <span>

#include "base/period.hpp"
#include "base/sum.hpp"
#include "formula/variation.hpp"
#include "io/series_file.hpp"

namespace nijimi {

// Values in time, from rows. At a repeated time, the later row holds.
class Series {
 public:
  // If it is held, each value lasts until the next row; otherwise it is linear.
  Series(std::vector<io::SeriesRow> rows, bool is_held);

  const std::vector<io::SeriesRow>& rows() const { return rows_; }

  double at(double time) const;
  double mean(const Period& period) const;
  formula::Variation variation(const Period& period) const;

 private:
  std::span<const io::SeriesRow> rows_within(const Period& period) const;

  std::vector<io::SeriesRow> rows_;
  bool is_held_;
  // A binary tree of the values: node n joins 2n and 2n + 1, and the rows are the last half.
  std::vector<Extremes> ranges_;
};

}  // namespace nijimi
