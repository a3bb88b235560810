#pragma once

#include "atmosphere/moisture/parcel.hpp"

namespace nijimi::atmosphere {

// Cloud that forms and evaporates reversibly, and never rains.
struct Condensation {
  template <class Column>
  NIJIMI_INLINE static void advance(Column& column, double /*seconds*/) {
    for (int level = 0; level < column.levels(); ++level) {
      const Parcel before = column.parcel(level);
      if (before.is_clear()) continue;
      Parcel air = before;
      air.adjust_to_saturation();
      column.change(level, before, air);
    }
  }
};

}  // namespace nijimi::atmosphere
