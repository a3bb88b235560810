#pragma once

#include "base/box.hpp"

namespace nijimi::atmosphere {

enum class SideKind { periodic, wall, open };

// x_min, x_max, y_min or y_max.
struct Side {
  SideKind kind;
  int axis;
  int outward;  // −1 or 1
  int cells;    // along the axis

  constexpr bool is_open() const { return kind == SideKind::open; }
  constexpr int face() const { return outward < 0 ? 0 : cells; }

  // The cell that one beyond this side is an image of.
  constexpr int source_of(int index) const {
    if (kind == SideKind::periodic) return wrap(index, cells);
    if (is_open()) return std::clamp(index, 0, cells - 1);
    const int folded = wrap(index, 2 * cells);
    return folded < cells ? folded : 2 * cells - 1 - folded;
  }
};

}  // namespace nijimi::atmosphere
