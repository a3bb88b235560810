#pragma once

// Temporal blocking for CPUs, by a wavefront (Nguyen and others, 2010). A thread takes a tile and
// moves a front of a few rows through it. Each time level trails the one before by a cell in y and
// z, so all of them stay in the cache. Tiles overlap and recompute their margins, so threads never
// wait for each other.

#include <memory>

#include "diffusion/explicit/uniform_pass.hpp"
#include "diffusion/tuned/depth.hpp"
#include "diffusion/tuned/uniform_cpu_rows.hpp"
#include "parallel/cpu_tiles.hpp"
#include "parallel/streaming.hpp"

namespace nijimi::diffusion {

template <class Real, int Dimensions>
class TileSweep {
  using Rows = SimdRows<Real, Dimensions>;
  static constexpr int dimensions = Dimensions;
  static constexpr int depth = uniform_depth(dimensions);
  static constexpr int line = SimdRowLayout<Real>::line;

 public:
  // A slice is a row in 2-D and a plane in 3-D.
  static constexpr int along = dimensions == 3 ? 2 : 1;
  // The rows that one step reads together are about the size of a first-level cache. In 2-D,
  // AVX-512 outruns the second level, so its rows must fit with room to spare.
  static int widest() {
    const int shares = dimensions == 1 ? 2 : dimensions == 3 ? 16 : register_bytes() == 64 ? 10 : 5;
    return static_cast<int>(
        std::min<Count>(cache_bytes(1) / shares / sizeof(Real), Rows::most_columns));
  }
  static constexpr int tallest = dimensions == 3 ? 64 : 1;

  TileSweep(const WalledPass<Real>& pass, const Rows& rows, const Box& tile)
      : pass_(pass),
        rows_(rows),
        tile_(tile),
        first_column_(std::max(tile.lo[0] - pass.steps, pass.domain.lo[0] - 1)),
        row_layout_(rows.layout_for(std::min(tile.hi[0] + pass.steps, pass.domain.hi[0] + 1) -
                                    first_column_)),
        streams_(!fits_in_cache(pass.to.layout.size * sizeof(Real) * pass.ranks_on_node)) {
    for (int level = 0; level <= pass.steps; ++level) {
      const int left = pass.steps - level;
      reach_[level] = tile.grown({left, dimensions > 1 ? left : 0, dimensions > 2 ? left : 0})
                          .clipped(pass.domain);
    }
    for (int n = 0; n < row_layout_.size(); ++n) places_[n] = row_layout_.place(n);
  }

  void run() {
    const Cell end = trailing(tile_, -pass_.steps).hi;
    for (Box front = front_at(reach_[0].lo[1], reach_[0].lo[2]); front.lo[along] < end[along];) {
      const Box next = dimensions < 3 || front.hi[1] < end[1]
                           ? front_at(front.hi[1], front.lo[2])
                           : front_at(reach_[0].lo[1], front.hi[2]);
      plan_prefetch(front, next);
      for (int level = 0; level <= pass_.steps; ++level) {
        const Box fresh = trailing(front, level).clipped(reach_[level]);
        if (fresh.empty()) continue;
        level == 0 ? load(fresh) : advance(level, fresh);
        level < pass_.steps ? set_ghosts(level, fresh) : store(fresh);
      }
      front = next;
    }
    finish_streaming();
    for (int side = 0; side < 2 * dimensions; ++side) pass_.add_to_tally(side, side, sums_[side]);
  }

 private:
  static constexpr int batch = Rows::batch;
  static constexpr int most_front_rows = dimensions == 3 ? 32 : batch;
  static constexpr int front_planes = dimensions == 3 ? batch : 1;
  static constexpr int longest_row = Rows::longest_row;
  static constexpr int pitch = Rows::pitch;
  // An odd number of rows keeps slices from colliding in the cache.
  static constexpr int slice_size = pitch * (dimensions == 3 ? (tallest + 2 * depth + 2) | 1 : 1);
  // A level trails by one slice, and is kept one slot further back, so it costs two slots.
  static constexpr int ring = dimensions == 1 ? 1 : 2 * depth + batch + 2;
  static_assert(SimdRowLayout<Real>(1, line).size() + line <= Layout::slack);

  // The rows of all levels that a front touches are about the size of a second-level cache.
  static int front_rows(int row_size) {
    if (dimensions < 3) return batch;
    const auto row_bytes = static_cast<Count>(row_size * sizeof(Real));
    return static_cast<int>(
        std::clamp<Count>(3 * cache_bytes(2) / (2 * ring * row_bytes), 8, most_front_rows));
  }

  // One ring of slices holds all levels.
  struct alignas(dimensions == 3 ? huge_page : 64) Store {
    std::array<Real, ring * slice_size> slices;
    std::array<Real, longest_row> plain_row;

    Store() {
      prefer_huge_pages(this, sizeof *this);
      slices.fill(0);
    }
  };
  static Store& own_store() {
    thread_local const auto store = std::make_unique<Store>();
    return *store;
  }

  // The interleaved row through a cell of one level. Each level overwrites the one before, just
  // behind where that is being read: one slice back, and in 3-D one row too.
  Real* simd_row(int level, const Cell& cell) const {
    const int back = 1 + depth - level;
    const auto slot = static_cast<unsigned>(cell[along] - reach_[0].lo[along] + back) % ring;
    const int row = dimensions == 3 ? cell[1] - tile_.lo[1] + back : 0;
    return &store_.slices[slot * slice_size + row * pitch];
  }

  Box front_at(int j, int k) const {
    return {{reach_[0].lo[0], j, k}, {reach_[0].hi[0], j + front_rows_, k + front_planes}};
  }
  static Box trailing(const Box& box, int levels) {
    return box.moved({0, dimensions > 1 ? -levels : 0, dimensions > 2 ? -levels : 0});
  }

  void load(const Box& box) {
    visit_rows(box, [&](const Cell& row) {
      rows_.from_plain(row_layout_, &pass_.from(first_column_, row[1], row[2]), simd_row(0, row));
    });
  }

  void store(const Box& box) {
    visit_rows(box, [&](const Cell& row) {
      rows_.to_plain(row_layout_, simd_row(pass_.steps, row), store_.plain_row.data());
      const Real* first = &store_.plain_row[row[0] - first_column_];
      Real* target = &pass_.to(row[0], row[1], row[2]);
      if (streams_) return stream_copy(first, box.extent(0), target);
      std::copy_n(first, box.extent(0), target);
    });
  }

  // Lists the rows of memory that are needed next. Each row of arithmetic fetches one of them.
  void plan_prefetch(const Box& front, const Box& next) {
    upcoming_count_ = 0;
    const auto list = [&](const auto& field, const Box& box) {
      visit_rows(box, [&](const Cell& row) {
        upcoming_[upcoming_count_++] = &field(row[0], row[1], row[2]);
      });
    };
    list(pass_.from, next.clipped(reach_[0]));
    if (!streams_) list(pass_.to, trailing(front, pass_.steps).clipped(tile_));
  }

  void advance(int level, const Box& fresh) {
    if (fresh.extent(along) == batch) return advance<batch>(level, fresh);
    for (int slice = fresh.lo[along]; slice < fresh.hi[along]; ++slice) {
      advance<1>(level, fresh.with_range(along, slice, slice + 1));
    }
  }

  template <int Slices>
  void advance(int level, const Box& fresh) {
    std::array<Real*, Slices + 2> rows;
    for (int n = 0; n < Slices + 2; ++n)
      rows[n] = simd_row(level - 1, shifted(fresh.lo, along, n - 1));
    for (int j = 0; j < (dimensions == 3 ? fresh.extent(1) : 1); ++j) {
      const Real* upcoming = upcoming_count_ > 0 ? upcoming_[--upcoming_count_] : rows[0];
      if constexpr (Slices == batch) {
        rows_.step_batch(row_layout_, rows, upcoming);
      } else {
        rows_.step_one(row_layout_, rows, upcoming);
      }
      for (Real*& row : rows) row += pitch;
    }
  }

  void set_ghosts(int level, const Box& fresh) {
    for (int side = 0; side < 2 * dimensions; ++side) {
      const auto touches_wall = [&](const Box& box) {
        return box.spans(axis_of(side), pass_.wall_index(side));
      };
      if (!touches_wall(fresh) || !touches_wall(reach_[level + 1])) continue;
      const Box cells = pass_.at_wall(fresh, side);
      const Wall<Real> wall = pass_.walls[side];
      sums_[side] += side < 2 ? set_ghost_column(level, side, wall, cells)
                              : set_ghost_rows(level, side, wall, cells);
    }
  }

  // These two return the wall's sum over the tile's own cells.
  double set_ghost_column(int level, int side, Wall<Real> wall, const Box& cells) {
    const int inner = places_[cells.lo[0] - first_column_];
    const int outer = places_[cells.lo[0] - first_column_ + direction_of(side)];
    double sum = 0;
    visit_rows(cells, [&](const Cell& cell) {
      Real* row = simd_row(level, cell);
      row[outer] = wall.ghost(row[inner], sum, tile_.contains(cell));
    });
    return sum;
  }

  double set_ghost_rows(int level, int side, Wall<Real> wall, const Box& cells) {
    double sum = 0;
    visit_rows(cells, [&](const Cell& row) {
      const Real* inner = simd_row(level, row);
      Real* outer = simd_row(level, across(row, side));
      const Box owned = tile_.contains({tile_.lo[0], row[1], row[2]}) ? tile_ : Box{};
      for (int i = cells.lo[0]; i < cells.hi[0]; ++i) {
        const int place = places_[i - first_column_];
        outer[place] = wall.ghost(inner[place], sum, owned.spans(0, i));
      }
    });
    return sum;
  }

  const WalledPass<Real>& pass_;
  const Rows& rows_;
  Box tile_;
  int first_column_;  // of the kept rows, which have room for ghosts
  SimdRowLayout<Real> row_layout_;
  int front_rows_ = front_rows(row_layout_.size());
  bool streams_;
  std::array<int, longest_row> places_{};
  std::array<Box, depth + 1> reach_;  // the cells of each level that the tile's result depends on
  Store& store_ = own_store();
  std::array<double, side_count> sums_{};
  std::array<const Real*, 2 * most_front_rows * front_planes> upcoming_{};
  int upcoming_count_ = 0;
};

template <class Real, int Dimensions>
void sweep_tiles(const WalledPass<Real>& pass, const SimdRows<Real, Dimensions>& rows) {
  using Sweep = TileSweep<Real, Dimensions>;
  for_each_tile("nijimi::diffusion::wavefront", pass.cells,
                {.along = Sweep::along,
                 .widest = Sweep::widest(),
                 .tallest = Sweep::tallest,
                 .run_up = 2 * pass.steps},
                [&](const Box& tile) { Sweep(pass, rows, tile).run(); });
}

template <class Update>
void wavefront_pass(const UniformPass<Update>& pass) {
  if (register_bytes() > built_register_bytes)
    return sweep_tiles(pass, SimdRowsOf<Update, widest_register_bytes>(pass.update));
  sweep_tiles(pass, SimdRowsOf<Update, built_register_bytes>(pass.update));
}

}  // namespace nijimi::diffusion
