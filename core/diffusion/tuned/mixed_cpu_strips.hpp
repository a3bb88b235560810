#pragma once

// Temporal blocking through many materials, on CPUs. A thread sweeps down a strip of the grid.
// It finds a row's coefficients once, and each time level trails the one before by a row, so all
// of them stay in the cache. Strips overlap and recompute their margins.

#include <memory>
#include <vector>

#include "diffusion/tuned/depth.hpp"
#include "diffusion/tuned/mixed_cpu_rows.hpp"
#include "diffusion/tuned/mixed_pass.hpp"
#include "parallel/cpu_tiles.hpp"

namespace nijimi::diffusion {

template <class Step>
class StripSweep {
  using Real = typename Step::Real;
  static constexpr int depth = mixed_depth(2);
  static constexpr int line = 64 / sizeof(Real);

 public:
  static constexpr int widest = 48 * line;

  StripSweep(const MixedPass<Step>& pass, const Box& strip) : pass_(pass), strip_(strip) {
    for (int level = 0; level <= pass.steps; ++level) {
      reach_[level] = strip.grown({pass.steps - level, pass.steps - level, 0}).clipped(pass.domain);
    }
  }

  void run() {
    for (int head = reach_[0].lo[1]; head < strip_.hi[1] + pass_.steps; head += batch) {
      for (int level = 0; level <= pass_.steps; ++level) {
        const int end = std::min(head - level + batch, reach_[level].hi[1]);
        const int first = std::max(head - level, reach_[level].lo[1]);
        for (int j = first; j < end && level <= 1; ++j)
          level == 0 ? load_values(j) : load_coefficients(j);
        if (level == 0) continue;
        if (end - first == batch && &coefficients(first) == &coefficients(end - 1)) {
          advance<batch>(level, first);
        } else {
          for (int j = first; j < end; ++j) advance<1>(level, j);
        }
        for (int j = first; j < end && level == pass_.steps; ++j) store(j);
      }
    }
    for (int patch = 0; patch < std::ssize(heat_); ++patch) pass_.tally.add(patch, 0, heat_[patch]);
  }

 private:
  // Rows that a level takes in one go, so that the next finds most of them still close at hand.
  static constexpr int batch = like_rows;
  static constexpr int ring = depth + batch + 2;

  using Row = MarginedRow<Real, widest, depth>;
  struct Coefficients {
    Row west_faces, north_faces, rate, source;
    const Real* south_faces = nullptr;
    std::vector<int> surface;  // the columns with boundary faces
  };
  struct Store {
    std::array<Coefficients, ring> coefficients;  // like rows share one
    std::array<std::array<Row, ring>, 2> u;  // a level overwrites what the next has finished with
    Row zeros;
  };

  unsigned slot(int j) const { return static_cast<unsigned>(j - strip_.lo[1] + depth + 1) % ring; }
  Real* u(int level, int j) const {
    return (pass_.domain.spans(1, j) ? store_->u[level % 2][slot(j)] : store_->zeros).origin();
  }
  Coefficients& coefficients(int j) const { return *of_row_[slot(j)]; }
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

  Coefficients& fresh_coefficients() { return store_->coefficients[found_rows_++ % ring]; }

  bool can_share_coefficients(int j) const {
    const Step& step = pass_.cell_step;
    return goes_by_material(step) && j > reach_[1].lo[1] &&
           is_like_row_before<2>(step.medium.material, row_offset(j) + first_column(1),
                                 reach_[1].extent(0));
  }

  void load_coefficients(int j) {
    if (can_share_coefficients(j)) {
      Coefficients* row = of_row_[slot(j)] = of_row_[slot(j - 1)];
      row->south_faces = row->north_faces.origin();
      return;
    }
    const Count pitch = pass_.cell_step.from.layout.stride[1];
    const auto north_face = [&](Count cell) {
      return pass_.cell_step.between(cell, cell + pitch, 1);
    };
    if (j == reach_[1].lo[1]) {
      of_row_[slot(j - 1)] = &fresh_coefficients();
      fill_row(coefficients(j - 1).north_faces, j - 1, 0, north_face);
    }
    Coefficients& row = *(of_row_[slot(j)] = &fresh_coefficients());
    row.south_faces = coefficients(j - 1).north_faces.origin();
    fill_row(row.north_faces, j, 0, north_face);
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

  // The first few levels fetch the rows of memory that are needed next, one each.
  const Real* row_to_prefetch(int level, int j) const {
    const int to_load = j + 2 * level - 1 + batch;
    const int to_store = j + 2 * level - batch - 1 - pass_.steps;
    if (level <= batch && reach_[0].spans(1, to_load))
      return &pass_.cell_step.from[row_offset(to_load)];
    if (level > batch && level <= 2 * batch && strip_.spans(1, to_store))
      return &pass_.cell_step.to[row_offset(to_store)];
    return u(level - 1, j);
  }

  template <int Rows>
  void advance(int level, int j) {
    const int step = level - 1;
    if (pass_.sources_vary) load_sources(step, j);
    Coefficients& row = coefficients(j);
    RowStep<Step, Rows> rows{{row.west_faces.origin(), row.south_faces, row.north_faces.origin(),
                              (pass_.has_sources ? row.source : store_->zeros).origin(),
                              row.rate.origin()}};
    for (int n = 0; n < Rows + 2; ++n) rows.from[n] = u(step, j + n - 1);
    for (int n = 0; n < Rows; ++n) rows.to[n] = u(level, j + n);
    const int first = first_column(level) - wrap(first_column(level), line);
    step_columns(rows, first, round_up(end_column(level), line),
                 std::array{row_to_prefetch(level, j)});

    for (int n = 0; n < Rows; ++n) {
      for (const int i : row.surface) {
        const bool is_own = strip_.contains({strip_.lo[0] + i, j + n, 0});
        pass_.add_surface(step, row_offset(j + n) + i, rows.from[n + 1][i], rows.to[n][i],
                          [&](int patch, double heat) {
                            if (is_own) heat_[patch].add(heat);
                          });
      }
    }
  }

  const MixedPass<Step>& pass_;
  Box strip_;
  std::array<Box, depth + 1> reach_;  // the cells of each level that the result depends on
  std::unique_ptr<Store> store_ = std::make_unique<Store>();
  std::array<Coefficients*, ring> of_row_{};
  unsigned found_rows_ = 0;
  std::vector<Flows> heat_ = std::vector<Flows>(side_count + pass_.material_count);  // by patch
};

template <class Real, class Conductances, class Step = CellStep<Real, 2, Conductances>>
void blocked_pass(const MixedPass<CellStep<Real, 2, Conductances>>& pass) {
  for_each_tile(
      "nijimi::diffusion::mixed_strips", pass.cells,
      {.along = 1, .widest = StripSweep<Step>::widest, .tallest = 1, .run_up = 2 * pass.steps},
      [&](const Box& strip) { StripSweep<Step>(pass, strip).run(); });
}

}  // namespace nijimi::diffusion
