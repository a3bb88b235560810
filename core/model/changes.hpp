#pragma once

#include <span>

#include "base/error.hpp"
#include "grid/grid.hpp"

namespace nijimi {

// Refuses a whole field that is to be written, if a value is not finite or is below the least.
// Those at positions that do not count may be anything.
template <class Counts>
void require_at_least(double least, const std::string& field, std::span<const double> values,
                      const Grid& grid, const Counts& counts) {
  for (Count n = 0; n < std::ssize(values); ++n) {
    if ((std::isfinite(values[n]) && values[n] >= least) || !counts(n)) continue;
    throw InputError(field + " cannot be " + brief(values[n]) + ", as it is at " +
                     grid.describe(grid.centre(grid.box().cell_at(n))) +
                     (std::isfinite(values[n]) ? "; the least is " + brief(least) : ""));
  }
}

}  // namespace nijimi
