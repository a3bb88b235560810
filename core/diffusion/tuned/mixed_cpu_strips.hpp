#pragma once

// Temporal blocking through many materials, on CPUs. A thread sweeps down a strip of the grid.
// It finds a row's coefficients once, and each time level trails the one before by a row, so all
// of them stay in the cache. Strips overlap and recompute their margins.

#include <memory>
#include <vector>

#include "diffusion/tuned/depth.hpp"
#include "diffusion/tuned/mixed_pass.hpp"
#include "parallel/cpu_tiles.hpp"

namespace nijimi::diffusion {

template <class Step>
class StripSweep {
  using Real = typename Step::Real;
  static constexpr int line = 64 / sizeof(Real);

 public:
  static constexpr int widest = 32 * line;

  StripSweep(const MixedPass<Step>& pass, const Box& strip) : pass_(pass), strip_(strip) {
    for (int level = 0; level <= pass.steps; ++level) {
      reach_[level] = strip.grown({pass.steps - level, pass.steps - level, 0}).clipped(pass.domain);
    }
  }

  void run() {
    for (int head = reach_[0].lo[1]; head < strip_.hi[1] + pass_.steps; head += batch) {
      for (int level = 0; level <= pass_.steps; ++level) {
        const int end = std::min(head - level + batch, reach_[level].hi[1]);
        for (int j = std::max(head - level, reach_[level].lo[1]); j < end; ++j) {
          if (level == 1) load_coefficients(j);
          level == 0 ? load_values(j) : advance(level, j);
          if (level == pass_.steps) store(j);
        }
      }
    }
    for (int patch = 0; patch < std::ssize(heat_); ++patch) pass_.tally.add(patch, 0, heat_[patch]);
  }

 private:
  static constexpr int lead = round_up(mixed_depth, line);
  // Rows that a level takes in one go, so that the next finds most of them still close at hand.
  static constexpr int batch = 4;
  static constexpr int ring = mixed_depth + batch + 2;

  // Indexed from the strip's first column. Unused columns stay 0, so nothing flows there.
  struct alignas(64) Row {
    std::array<Real, widest + 2 * lead + 3 * line> values{};
    Real* origin() { return values.data() + lead + line; }
  };
  struct Coefficients {
    Row west_faces, south_faces, rate, source;
    std::vector<int> surface;  // the columns with boundary faces
  };
  struct Store {
    std::array<Coefficients, ring> coefficients;
    std::array<std::array<Row, ring>, 2> u;  // a level overwrites what the next has finished with
    Row zeros;
  };

  unsigned slot(int j) const {
    return static_cast<unsigned>(j - strip_.lo[1] + mixed_depth + 1) % ring;
  }
  Real* u(int level, int j) const {
    return (pass_.domain.spans(1, j) ? store_->u[level % 2][slot(j)] : store_->zeros).origin();
  }
  Coefficients& coefficients(int j) const { return store_->coefficients[slot(j)]; }
  Count row_offset(int j) const { return pass_.cell_step.from.layout.offset(strip_.lo[0], j, 0); }
  int first_column(int level) const { return reach_[level].lo[0] - strip_.lo[0]; }
  int end_column(int level) const { return reach_[level].hi[0] - strip_.lo[0]; }

  void load_values(int j) {
    std::copy_n(&pass_.cell_step.from(reach_[0].lo[0], j, 0), reach_[0].extent(0),
                u(0, j) + first_column(0));
  }

  void store(int j) {
    std::copy_n(u(pass_.steps, j), strip_.extent(0), &pass_.cell_step.to(strip_.lo[0], j, 0));
  }

  template <class Find>
  void fill_row(Row& row, int j, int extra_columns, const Find& find) const {
    Real* __restrict values = row.origin();
    const Count first = row_offset(j);
    const int end = end_column(1) + extra_columns;
    for (int i = first_column(1); i < end; ++i) values[i] = find(first + i);
  }

  void load_coefficients(int j) {
    const Count pitch = pass_.cell_step.from.layout.stride[1];
    const auto south_face = [&](Count cell) {
      return pass_.cell_step.between(cell - pitch, cell, 1);
    };
    Coefficients& row = coefficients(j);
    if (j == reach_[1].lo[1]) fill_row(row.south_faces, j, 0, south_face);
    fill_row(coefficients(j + 1).south_faces, j + 1, 0, south_face);
    fill_row(row.west_faces, j, 1,
             [&](Count cell) { return pass_.cell_step.between(cell - 1, cell, 0); });
    fill_row(row.rate, j, 0, [&](Count cell) { return pass_.rate(cell); });
    if (pass_.has_sources) load_sources(0, j);

    row.surface.clear();
    const std::uint8_t* open = &pass_.open_sides[row_offset(j)];
    const int end = end_column(1);
    for (int i = first_column(1); i < end; ++i) {
      if (open[i] != 0) row.surface.push_back(i);
    }
  }

  void load_sources(int step, int j) {
    fill_row(coefficients(j).source, j, 0, [&](Count cell) { return pass_.source(step, cell); });
  }

  // The first two levels fetch the rows of memory that are needed next.
  const Real* row_to_prefetch(int level, int j) const {
    const int to_load = j + 1 + batch;
    const int to_store = j + 2 - pass_.steps;
    if (level == 1 && reach_[0].spans(1, to_load))
      return &pass_.cell_step.from[row_offset(to_load)];
    if (level == 2 && strip_.spans(1, to_store)) return &pass_.cell_step.to[row_offset(to_store)];
    return u(level - 1, j);
  }

  void advance(int level, int j) {
    const int step = level - 1;
    if (pass_.sources_vary && step > 0) load_sources(step, j);
    Coefficients& row = coefficients(j);
    const Real* south = u(step, j - 1);
    const Real* centre = u(step, j);
    const Real* north = u(step, j + 1);
    const Real* x_faces = row.west_faces.origin();
    const Real* south_faces = row.south_faces.origin();
    const Real* north_faces = coefficients(j + 1).south_faces.origin();
    const Real* source = (pass_.has_sources ? row.source : store_->zeros).origin();
    const Real* rate = row.rate.origin();
    Real* next = u(level, j);

    const Real* upcoming = row_to_prefetch(level, j);
    const auto step_one = [&](Count i) {
      next[i] = Step::next(
          {centre[i], centre[i - 1], centre[i + 1], south[i], north[i], 0, 0},
          {{x_faces[i], x_faces[i + 1], south_faces[i], north_faces[i]}, source[i], rate[i]});
    };
    const int end = end_column(level);
    for (Count start = first_column(level) - wrap(first_column(level), line); start < end;
         start += line) {
      __builtin_prefetch(upcoming + start, 0, 2);
#pragma omp simd
      for (int i = 0; i < line; ++i) step_one(start + i);
    }

    for (const int i : row.surface) {
      const bool is_own = strip_.contains({strip_.lo[0] + i, j, 0});
      pass_.add_surface(step, row_offset(j) + i, centre[i], next[i], [&](int patch, double heat) {
        if (is_own) heat_[patch].add(heat);
      });
    }
  }

  const MixedPass<Step>& pass_;
  Box strip_;
  std::array<Box, mixed_depth + 1> reach_;  // the cells of each level that the result depends on
  std::unique_ptr<Store> store_ = std::make_unique<Store>();
  std::vector<Flows> heat_ = std::vector<Flows>(side_count + pass_.material_count);  // by patch
};

inline bool can_block_mixed() { return true; }

template <class Step>
void blocked_pass(const MixedPass<Step>& pass) {
  for_each_tile(
      "nijimi::diffusion::mixed_strips", pass.cells,
      {.along = 1, .widest = StripSweep<Step>::widest, .tallest = 1, .run_up = 2 * pass.steps},
      [&](const Box& strip) { StripSweep<Step>(pass, strip).run(); });
}

}  // namespace nijimi::diffusion
