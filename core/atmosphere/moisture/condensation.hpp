#pragma once

#include "atmosphere/moisture/parcel.hpp"

namespace nijimi::atmosphere {

// Cloud that forms and evaporates reversibly, and never rains.
struct Condensation {
  template <class Column>
  NIJIMI_INLINE static void advance(Column& column, double /*seconds*/) {
    for (int level = 0; level < column.levels(); ++level) {
      if (column.is_clear(level)) continue;
      const Parcel before = column.parcel(level);
      Parcel air = before;
      air.adjust_to_saturation();
      column.change(level, before, air);
    }
  }
};

}  // namespace nijimi::atmosphere
