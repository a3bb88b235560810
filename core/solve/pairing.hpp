#pragma once

// Which cells of one level of multigrid make each cell of the next. Smoothing works only along the
// strong axes, so only they may be coarsened.

#include <cmath>
#include <limits>
#include <vector>

#include "grid/geometry.hpp"

namespace nijimi::solve {

// By axis, each cell's width over the root of the conductivity. Empty if the cells are equal.
using Widths = std::array<std::vector<double>, 3>;

struct Pairing {
  Cell factor{1, 1, 1};  // of equal cells: 2 along the axes to coarsen
  // Of graded ones, by axis: the first fine cell of each coarse one, and one more.
  std::array<std::vector<int>, 3> first{};

  Box coarse(const Box& fine) const {
    Box cells;
    for (int axis = 0; axis < 3; ++axis) {
      const auto parent = [&](int index) {
        const std::vector<int>& starts = first[axis];
        return starts.empty()
                   ? index / factor[axis]
                   : static_cast<int>(std::ranges::upper_bound(starts, index) - starts.begin() - 1);
      };
      cells = cells.with_range(axis, parent(fine.lo[axis]), parent(fine.hi[axis] - 1) + 1);
    }
    return cells;
  }

  Widths coarse(const Widths& fine) const {
    Widths widths;
    for (int axis = 0; axis < 3; ++axis) {
      for (std::size_t n = 1; n < first[axis].size(); ++n) {
        const int lower = first[axis][n - 1];
        widths[axis].push_back(fine[axis][lower] +
                               (first[axis][n] > lower + 1 ? fine[axis][lower + 1] : 0));
      }
    }
    return widths;
  }
};

// Given the mean conductance along each axis. Halving an axis quarters its strength beside the
// others.
inline Pairing pair_strong_axes(const Point& strength) {
  const double threshold = 0.45 * std::max({strength[0], strength[1], strength[2]});
  return {{strength[0] >= threshold ? 2 : 1, strength[1] >= threshold ? 2 : 1,
           strength[2] >= threshold ? 2 : 1}};
}

// On a graded grid the strong axis differs from place to place. Only the narrowest cells of all
// pair up, and wherever they lie, theirs is a strong axis (Mulder, 1989).
inline Pairing pair_narrowest(const Widths& widths) {
  double narrowest = std::numeric_limits<double>::infinity();
  for (const std::vector<double>& along : widths) {
    for (std::size_t n = 1; n < along.size(); ++n)
      narrowest = std::min(narrowest, along[n - 1] + along[n]);
  }
  Pairing pairing;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& along = widths[axis];
    const auto count = static_cast<int>(along.size());
    for (int n = 0; n < count;) {
      pairing.first[axis].push_back(n);
      n += n + 1 < count && along[n] + along[n + 1] <= 1.99 * narrowest ? 2 : 1;
    }
    pairing.first[axis].push_back(count);
  }
  return pairing;
}

inline Widths widths_of(const Geometry& grid, const Point& conductivity) {
  Widths widths;
  if (!grid.is_graded()) return widths;
  for (int axis = 0; axis < 3; ++axis) {
    for (int n = 0; n < grid.cells[axis]; ++n)
      widths[axis].push_back(grid.width(axis, n) / std::sqrt(conductivity[axis]));
  }
  return widths;
}

}  // namespace nijimi::solve
