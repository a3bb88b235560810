#pragma once

// Temporal blocking through many materials in 3-D, on CPUs. A thread sweeps along z through a tile,
// and each time level trails the one before by a plane. Like rows of a plane, and like planes,
// share their coefficients. Tiles overlap and recompute their margins.

#include <bit>
#include <deque>
#include <span>

#include "diffusion/tuned/depth.hpp"
#include "diffusion/tuned/mixed_cpu_rows.hpp"
#include "diffusion/tuned/mixed_pass.hpp"
#include "parallel/cpu_tiles.hpp"

namespace nijimi::diffusion {

template <class Step>
class PlaneSweep {
  using Real = typename Step::Real;
  static constexpr int depth = mixed_depth(3);
  static constexpr int line = 64 / sizeof(Real);
  // Each level but the last keeps two planes, and overwrites the one below as it goes.
  static constexpr int ring = 2 * depth - 1;

 public:
  static constexpr int widest = 48 * line;
  // The two planes that one level keeps are about the size of a second-level cache.
  static int tallest() {
    const Count rows = 4 * cache_bytes(2) / (ring * sizeof(Row));
    return static_cast<int>(std::clamp<Count>(rows - 2 * depth, 4 * depth, 128));
  }

  PlaneSweep(const MixedPass<Step>& pass, const Box& tile)
      : pass_(pass), tile_(tile), u_(ring * (tile.extent(1) + 2 * depth)) {
    for (int level = 0; level <= pass.steps; ++level) {
      const int left = pass.steps - level;
      reach_[level] = tile.grown({left, left, left}).clipped(pass.domain);
    }
  }

  void run() {
    for (int head = reach_[1].lo[2]; head < tile_.hi[2] + pass_.steps - 1; ++head) {
      if (head < reach_[1].hi[2]) find_coefficients(head);
      for (int level = 1; level <= pass_.steps; ++level) {
        if (reach_[level].spans(2, head - level + 1)) advance(level, head - level + 1);
      }
    }
    for (int patch = 0; patch < std::ssize(heat_); ++patch) pass_.tally.add(patch, 0, heat_[patch]);
  }

 private:
  using Row = MarginedRow<Real, widest, depth>;

  struct SurfaceCell {
    int column, open_faces;
    double capacity;
  };
  // Some like rows of a plane.
  struct Stack {
    Row west_faces, south_faces, north_faces, below_faces, above_faces, rate, source;
    int first_row = 0, end_row = 0;
    std::vector<SurfaceCell> surface;
    std::vector<SurfaceFaces::PlainFace> open_faces;  // of those cells, in order
  };
  struct Plane {
    std::deque<Stack> stacks;
    int count = 0;  // of those in use
  };

  const Layout& layout() const { return pass_.cell_step.from.layout; }
  Count row_offset(int j, int k) const { return layout().offset(tile_.lo[0], j, k); }
  int first_column(int level) const { return reach_[level].lo[0] - tile_.lo[0]; }
  int end_column(int level) const { return reach_[level].hi[0] - tile_.lo[0]; }
  Plane*& coefficients(int k) { return of_plane_[wrap(k, depth + 1)]; }

  // The rows of one level in one plane.
  struct Sheet {
    Real* origin;  // of the tile's first row
    Count pitch;

    Real* row(int j) const { return origin + j * pitch; }
  };

  Sheet sheet_of(int level, int k) {
    if (level == 0) return {&pass_.u[row_offset(tile_.lo[1], k)], layout().stride[1]};
    if (level == pass_.steps)
      return {&pass_.cell_step.to[row_offset(tile_.lo[1], k)], layout().stride[1]};
    const int slot = wrap(k - level, ring);
    return {u_[slot * (tile_.extent(1) + 2 * depth) + depth].origin(), sizeof(Row) / sizeof(Real)};
  }

  // Beyond a wall, the cells at it stand in.
  int within_walls(int axis, int index) const {
    return std::clamp(index, pass_.domain.lo[axis], pass_.domain.hi[axis] - 1);
  }

  // All that one level's step of a plane touches.
  struct Sheets {
    Sheet below, centre, above, next, upcoming;
  };

  // The second level fetches the rows that the first needs next, and the third those of the last.
  Sheets sheets_for(int level, int k) {
    const Sheet centre = sheet_of(level - 1, k);
    const int to_load = k + 3;
    const int to_store = k + 4 - pass_.steps;
    return {sheet_of(level - 1, within_walls(2, k - 1)), centre,
            sheet_of(level - 1, within_walls(2, k + 1)), sheet_of(level, k),
            level == 2 && reach_[0].spans(2, to_load) ? sheet_of(0, to_load)
            : level == 3 && tile_.spans(2, to_store)  ? sheet_of(pass_.steps, to_store)
                                                      : centre};
  }

  template <class Find>
  void fill_row(Row& row, Count first, const Find& find, int extra_columns = 0) const {
    Real* __restrict values = row.origin();
    const int end = end_column(1) + extra_columns;
    for (int i = first_column(1); i < end; ++i) values[i] = find(first + i);
  }

  void fill_sources(Stack& stack, int step, int k) const {
    fill_row(stack.source, row_offset(stack.first_row, k),
             [&](Count cell) { return pass_.source(step, cell); });
  }

  void find_surface(Stack& stack, Count first) const {
    stack.surface.clear();
    stack.open_faces.clear();
    for (int i = first_column(1); i < end_column(1); ++i) {
      const unsigned sides = pass_.open_sides[first + i];
      if (sides == 0) continue;
      stack.surface.push_back(
          {i, std::popcount(sides), pass_.surface.medium.properties(first + i).capacity});
      for (int side = 0; side < side_count; ++side) {
        if ((sides >> side & 1U) != 0) stack.open_faces.push_back(pass_.open_face(first + i, side));
      }
    }
  }

  void fill_stack(Stack& stack, int j, int k) const {
    const Count first = row_offset(j, k);
    const auto faces = [&](int side) {
      return [this, side, step = layout().step(side)](Count cell) {
        return pass_.cell_step.between(cell, cell + step, axis_of(side));
      };
    };
    stack.first_row = j;
    fill_row(stack.west_faces, first, faces(0), 1);
    fill_row(stack.south_faces, first, faces(2));
    fill_row(stack.north_faces, first, faces(3));
    fill_row(stack.below_faces, first, faces(4));
    fill_row(stack.above_faces, first, faces(5));
    fill_row(stack.rate, first, [&](Count cell) { return pass_.rate(cell); });
    if (pass_.has_sources) fill_sources(stack, 0, k);
    find_surface(stack, first);
  }

  // Whether the materials that a plane's cells touch within it are those of the plane below.
  bool repeats_plane_below(int k) const {
    bool repeats = true;
    for (int j = reach_[1].lo[1] - 1; j <= reach_[1].hi[1] && repeats; ++j) {
      const std::uint8_t* row =
          &pass_.cell_step.medium.material[row_offset(j, k) + first_column(1) - 1];
      repeats = std::memcmp(row, row - layout().stride[2], reach_[1].extent(0) + 2) == 0;
    }
    return repeats;
  }

  void find_coefficients(int k) {
    const bool can_share = goes_by_material(pass_.cell_step);
    repeats_ = can_share && repeats_plane_below(k + 1) ? repeats_ + 1 : 0;
    if (repeats_ >= 3) {
      coefficients(k) = coefficients(k - 1);
      return;
    }
    Plane& plane = *(coefficients(k) = &planes_[found_planes_++ % planes_.size()]);
    plane.count = 0;
    for (int j = reach_[1].lo[1]; j < reach_[1].hi[1]; ++j) {
      const bool is_like =
          can_share && plane.count > 0 &&
          is_like_row_before<3>(pass_.cell_step.medium.material, row_offset(j, k) + first_column(1),
                                reach_[1].extent(0));
      if (!is_like && plane.count == std::ssize(plane.stacks)) plane.stacks.emplace_back();
      if (!is_like) fill_stack(plane.stacks[plane.count++], j, k);
      plane.stacks[plane.count - 1].end_row = j + 1;
    }
  }

  void advance(int level, int k) {
    Plane& plane = *coefficients(k);
    const Sheets sheets = sheets_for(level, k);
    for (int n = 0; n < plane.count; ++n) {
      Stack& stack = plane.stacks[n];
      if (pass_.sources_vary) fill_sources(stack, level - 1, k);
      const int end = std::min(stack.end_row, reach_[level].hi[1]);
      int j = std::max(stack.first_row, reach_[level].lo[1]);
      for (; j + like_rows <= end; j += like_rows) advance<like_rows>(level, sheets, stack, j, k);
      static_assert(like_rows == 4);
      if (end - j == 3) advance<3>(level, sheets, stack, j, k);
      if (end - j == 2) advance<2>(level, sheets, stack, j, k);
      if (end - j == 1) advance<1>(level, sheets, stack, j, k);
    }
  }

  template <int Rows>
  void advance(int level, const Sheets& sheets, Stack& stack, int j, int k) {
    RowStep<Step, Rows> rows{{stack.west_faces.origin(), stack.south_faces.origin(),
                              stack.north_faces.origin(), stack.source.origin(),
                              stack.rate.origin(), stack.below_faces.origin(),
                              stack.above_faces.origin()}};
    const int row = j - tile_.lo[1];
    for (int n = 0; n < Rows + 2; ++n)
      rows.from[n] = sheets.centre.row(within_walls(1, j + n - 1) - tile_.lo[1]);
    rows.to_below = sheets.below.origin - sheets.centre.origin;
    rows.to_above = sheets.above.origin - sheets.centre.origin;
    std::array<const Real*, Rows> upcoming{};
    for (int n = 0; n < Rows; ++n) {
      rows.to[n] = sheets.next.row(row + n);
      upcoming[n] = sheets.upcoming.row(row + n);
    }
    // Columns that are not needed fill up the first register.
    const int first = first_column(level) - wrap(first_column(level), line / 2);
    step_columns(rows, first, end_column(level), upcoming);
    add_surface(level, stack, rows, j, k);
  }

  template <int Rows>
  void add_surface(int level, const Stack& stack, const RowStep<Step, Rows>& rows, int j, int k) {
    const auto* next_face = stack.open_faces.data();
    for (const auto& [i, count, capacity] : stack.surface) {
      const std::span faces(std::exchange(next_face, next_face + count), count);
      if (i < first_column(level) || i >= end_column(level)) continue;
      const bool owns_column = tile_.spans(0, tile_.lo[0] + i) && tile_.spans(2, k);
      std::array<Flows, Rows> heats{};
      for (const auto& face : faces) {
        Flows owned;
        for (int n = 0; n < Rows; ++n) {
          const double heat = pass_.heat_through(face, level - 1, rows.from[n + 1][i]);
          heats[n].add(heat);
          if (owns_column && tile_.spans(1, j + n)) owned.add(heat);
        }
        heat_[face.patch].join(owned);
      }
      for (int n = 0; n < Rows; ++n) rows.to[n][i] += rise_from<Real>(heats[n], capacity);
    }
  }

  const MixedPass<Step>& pass_;
  Box tile_;
  std::array<Box, depth + 1> reach_;  // the cells of each level that the result depends on
  std::vector<Row> u_;
  std::array<Plane, depth> planes_;
  std::array<Plane*, depth + 1> of_plane_{};
  unsigned found_planes_ = 0;
  int repeats_ = 0;  // how many planes in a row, up to the next, have been like the one below
  std::vector<Flows> heat_ = std::vector<Flows>(side_count + pass_.material_count);  // by patch
};

template <class Real, class Conductances, class Step = CellStep<Real, 3, Conductances>>
void blocked_pass(const MixedPass<CellStep<Real, 3, Conductances>>& pass) {
  using Sweep = PlaneSweep<Step>;
  for_each_tile(
      "nijimi::diffusion::mixed_planes", pass.cells,
      {.along = 2, .widest = Sweep::widest, .tallest = Sweep::tallest(), .run_up = 2 * pass.steps},
      [&](const Box& tile) { Sweep(pass, tile).run(); });
}

}  // namespace nijimi::diffusion
