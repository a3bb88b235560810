#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace nijimi {

// A cell's place in the global grid: x, y, z. Counts of cells and offsets are 64-bit.
using Cell = std::array<int, 3>;
using Count = std::int64_t;

template <class Integer>
constexpr Integer divide_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
  return divide_up(value, multiple) * multiple;
}

// The remainder that is never negative.
constexpr int wrap(int value, int period) { return (value % period + period) % period; }

constexpr Cell shifted(Cell cell, int axis, int distance) {
  cell[axis] += distance;
  return cell;
}

// The cells from `lo` up to, but not including, `hi`.
struct Box {
  Cell lo{0, 0, 0};
  Cell hi{0, 0, 0};

  static constexpr Box around(const Cell& cell) {
    return {cell, {cell[0] + 1, cell[1] + 1, cell[2] + 1}};
  }

  constexpr int extent(int axis) const { return std::max(hi[axis] - lo[axis], 0); }
  constexpr Count count() const { return Count{extent(0)} * extent(1) * extent(2); }
  constexpr bool empty() const { return count() == 0; }
  constexpr bool spans(int axis, int index) const { return lo[axis] <= index && index < hi[axis]; }
  constexpr bool contains(const Cell& cell) const {
    return spans(0, cell[0]) && spans(1, cell[1]) && spans(2, cell[2]);
  }

  // Where a cell lies in a dense array of this box, x fastest.
  constexpr Count position(const Cell& cell) const {
    return (Count{cell[2] - lo[2]} * extent(1) + (cell[1] - lo[1])) * extent(0) + (cell[0] - lo[0]);
  }
  constexpr Cell cell_at(Count position) const {
    const Count row = position / extent(0);
    return {lo[0] + static_cast<int>(position % extent(0)),
            lo[1] + static_cast<int>(row % extent(1)), lo[2] + static_cast<int>(row / extent(1))};
  }

  constexpr Box with_range(int axis, int from, int to) const {
    Box box = *this;
    box.lo[axis] = from;
    box.hi[axis] = to;
    return box;
  }
  constexpr Box moved(const Cell& by) const {
    return {{lo[0] + by[0], lo[1] + by[1], lo[2] + by[2]},
            {hi[0] + by[0], hi[1] + by[1], hi[2] + by[2]}};
  }
  constexpr Box grown(const Cell& by) const {
    return {{lo[0] - by[0], lo[1] - by[1], lo[2] - by[2]},
            {hi[0] + by[0], hi[1] + by[1], hi[2] + by[2]}};
  }
  constexpr Box clipped(const Box& to) const {
    return {{std::max(lo[0], to.lo[0]), std::max(lo[1], to.lo[1]), std::max(lo[2], to.lo[2])},
            {std::min(hi[0], to.hi[0]), std::min(hi[1], to.hi[1]), std::min(hi[2], to.hi[2])}};
  }

  // The smallest box that holds both.
  constexpr Box joined(const Box& other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
      box.lo[axis] = std::min(lo[axis], other.lo[axis]);
      box.hi[axis] = std::max(hi[axis], other.hi[axis]);
    }
    return box;
  }

  constexpr bool operator==(const Box&) const = default;
};

// Calls visit(cell) on the host, in the order of Box::position.
template <class Visit>
void visit_cells(const Box& box, Visit&& visit) {
  for (int k = box.lo[2]; k < box.hi[2]; ++k) {
    for (int j = box.lo[1]; j < box.hi[1]; ++j) {
      for (int i = box.lo[0]; i < box.hi[0]; ++i) visit(Cell{i, j, k});
    }
  }
}

// Calls visit(cell) with the first cell of each row.
template <class Visit>
void visit_rows(const Box& box, Visit&& visit) {
  visit_cells(box.with_range(0, box.lo[0], std::min(box.lo[0] + 1, box.hi[0])), visit);
}

// Cuts a box into consecutive pieces, so that the host never holds a whole field.
inline std::vector<Box> slabs(const Box& box, Count most_cells = Count{1} << 20) {
  if (box.empty()) return {};
  Cell piece{};
  for (int axis = 0; axis < 3; ++axis) {
    piece[axis] = static_cast<int>(std::clamp<Count>(most_cells, 1, box.extent(axis)));
    most_cells /= box.extent(axis);
  }
  std::vector<Box> pieces;
  for (int k = box.lo[2]; k < box.hi[2]; k += piece[2]) {
    for (int j = box.lo[1]; j < box.hi[1]; j += piece[1]) {
      for (int i = box.lo[0]; i < box.hi[0]; i += piece[0]) {
        pieces.push_back(Box{{i, j, k}, {i + piece[0], j + piece[1], k + piece[2]}}.clipped(box));
      }
    }
  }
  return pieces;
}

}  // namespace nijimi
