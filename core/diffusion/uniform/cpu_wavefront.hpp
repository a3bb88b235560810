#pragma once

// The tuned schedule for CPUs. A thread takes a tile and sweeps along its slowest axis, a few
// slices at a time. Each time level trails the one before by one slice, so all of them stay in the
// cache. Tiles overlap and recompute their margins, so threads never wait for each other.

#include <memory>
#include <vector>

#include "diffusion/uniform/depth.hpp"
#include "diffusion/uniform/pass.hpp"
#include "parallel/runtime.hpp"

namespace nijimi::diffusion {

template <class Update>
class TileSweep {
  using Real = typename Update::Real;
  static constexpr int dimensions = Update::dimensions;
  static constexpr int depth = tuned_depth(dimensions);

 public:
  // A slice is a row in 2-D and a plane in 3-D.
  static constexpr int along = dimensions == 3 ? 2 : 1;
  static constexpr int line = 64 / sizeof(Real);
  // Sized so that a 2-D batch stays in the first-level cache, and a 3-D one in the second.
  static constexpr int widest = line * (dimensions == 1 ? 128 : 32);
  static constexpr int tallest = dimensions == 3 ? 24 : 1;

  TileSweep(const Pass<Update>& pass, const Box& tile) : pass_(pass), tile_(tile) {
    thread_local const auto store = std::make_unique<Store>();
    store_ = store->values.data();
    for (int level = 0; level <= pass.steps; ++level) {
      const int left = pass.steps - level;
      reach_[level] = tile.grown({left, dimensions > 1 ? left : 0, dimensions > 2 ? left : 0})
                          .clipped(pass.domain);
    }
  }

  void run() {
    const int end = tile_.hi[along] + pass_.steps;
    for (int head = reach_[0].lo[along]; head < end; head += batch) {
      plan_prefetch(head + batch);
      for (int level = 0; level <= pass_.steps; ++level) {
        const int first = std::max(head - level, reach_[level].lo[along]);
        const int last = std::min(head - level + batch, reach_[level].hi[along]);
        if (first >= last) continue;
        if (level == 0) {
          load(first, last);
        } else if (last - first == batch) {
          advance<batch>(level, first);
        } else {
          for (int slice = first; slice < last; ++slice) advance<1>(level, slice);
        }
        if (level < pass_.steps) set_ghosts(level, reach_[level].with_range(along, first, last));
      }
    }
    for (int side = 0; side < 2 * dimensions; ++side) pass_.tally.add(side, 0, sums_[side]);
  }

 private:
  // Slices that are advanced together, sharing their loads.
  static constexpr int batch = dimensions == 1 ? 1 : dimensions == 2 ? 4 : 2;
  static constexpr int lead = round_up(depth + 1, line);
  static constexpr int pitch = widest + 2 * lead + line;
  static constexpr int slice_size = pitch * (dimensions == 3 ? tallest + 2 * depth + 2 : 1);
  static constexpr int ring = dimensions == 1 ? 1 : dimensions == 2 ? 32 : 8;
  static_assert(dimensions == 1 || ring >= depth + batch + 2);

  // Two rings of slices hold all levels: a level overwrites what the next has finished with.
  struct alignas(64) Store {
    std::array<Real, 2 * (ring * slice_size + 5 * line)> values{};
  };

  // The address of the tile's first column, in row j of a slice of one level.
  Real* kept(int level, int slice, int j) const {
    const int row = dimensions == 3 ? j - tile_.lo[1] + depth + 1 : 0;
    return store_ + (level & 1) * (ring * slice_size + 5 * line) +
           (slice & (ring - 1)) * slice_size + row * pitch + lead;
  }
  Real* in_field(const Field<Real>& field, int slice, int j) const {
    return dimensions == 3 ? &field(tile_.lo[0], j, slice) : &field(tile_.lo[0], slice, 0);
  }

  template <class Visit>
  static void visit_rows(const Box& box, const Visit& visit) {
    if constexpr (dimensions < 3) return visit(0);
    for (int j = box.lo[1]; j < box.hi[1]; ++j) visit(j);
  }

  void load(int first, int last) {
    const int west = reach_[0].lo[0] - tile_.lo[0];
    for (int slice = first; slice < last; ++slice) {
      visit_rows(reach_[0], [&](int j) {
        std::copy_n(in_field(pass_.from, slice, j) + west, reach_[0].extent(0),
                    kept(0, slice, j) + west);
      });
    }
  }

  // Lists the rows of memory that the next batch reads and writes. Each row of arithmetic fetches
  // one of them, which hides the wait for memory.
  void plan_prefetch(int head) {
    upcoming_count_ = 0;
    const auto list = [&](const Field<Real>& field, const Box& box, int first) {
      for (int slice = first; slice < first + batch; ++slice) {
        if (!box.spans(along, slice)) continue;
        visit_rows(box, [&](int j) { upcoming_[upcoming_count_++] = in_field(field, slice, j); });
      }
    };
    list(pass_.to, tile_, head - pass_.steps);
    list(pass_.from, reach_[0], head);
  }

  template <int Slices>
  void advance(int level, int first) {
    const bool is_last = level == pass_.steps;
    const int west = reach_[level].lo[0] - tile_.lo[0];
    const int east = reach_[level].hi[0] - tile_.lo[0];
    visit_rows(reach_[level], [&](int j) {
      std::array<const Real*, Slices + 2> in;
      std::array<Real*, Slices> out;
      for (int n = 0; n < Slices + 2; ++n) in[n] = kept(level - 1, first + n - 1, j);
      for (int n = 0; n < Slices; ++n) {
        out[n] = is_last ? in_field(pass_.to, first + n, j) : kept(level, first + n, j);
      }
      const Real* upcoming = upcoming_count_ > 0 ? upcoming_[--upcoming_count_] : in[0];
      // Kept rows have room to spare, so they are done in whole cache lines.
      const int end = is_last ? east / line * line : east;
      advance_lines<Slices>(pass_.update, in, out, west - wrap(west, line), end, upcoming);
      for (int i = end; i < east; ++i) advance_column<Slices>(pass_.update, in, out, i);
    });
  }

  template <int Slices>
  [[gnu::noinline]] static void advance_lines(const Update update,
                                              const std::array<const Real*, Slices + 2> in,
                                              const std::array<Real*, Slices> out, Count first,
                                              Count end, const Real* upcoming) {
    for (Count start = first; start < end; start += line) {
      __builtin_prefetch(upcoming + start, 0, 2);
#pragma omp simd
      for (int i = 0; i < line; ++i) advance_column<Slices>(update, in, out, start + i);
    }
  }

  template <int Slices>
  [[gnu::always_inline]] static void advance_column(const Update& update,
                                                    const std::array<const Real*, Slices + 2>& in,
                                                    const std::array<Real*, Slices>& out, Count i) {
    Real before = in[0][i];
    Real centre = in[1][i];
#pragma GCC unroll 8
    for (int n = 0; n < Slices; ++n) {
      const Real* u = in[n + 1] + i;
      const Real after = in[n + 2][i];
      out[n][i] = dimensions == 3
                      ? update({centre, u[-1], u[1], u[-pitch], u[pitch], before, after})
                      : update({centre, u[-1], u[1], before, after, 0, 0});
      before = centre;
      centre = after;
    }
  }

  void set_ghosts(int level, const Box& fresh) {
    for (int side = 0; side < 2 * dimensions; ++side) {
      if (!fresh.spans(axis_of(side), pass_.wall_index(side))) continue;
      const auto value = [&](const Cell& cell) -> Real& {
        return kept(level, cell[along], cell[1])[cell[0] - tile_.lo[0]];
      };
      double sum = 0;
      visit_cells(pass_.at_wall(fresh, side), [&](const Cell& cell) {
        value(across(cell, side)) = pass_.walls[side].ghost(value(cell), sum, tile_.contains(cell));
      });
      sums_[side] += sum;
    }
  }

  const Pass<Update>& pass_;
  Box tile_;
  std::array<Box, depth + 1> reach_;  // the cells of each level that the tile's result depends on
  Real* store_;
  std::array<double, side_count> sums_{};
  std::array<const Real*, 2 * batch*(tallest + 2 * depth)> upcoming_{};
  int upcoming_count_ = 0;
};

// The most steps, up to `wanted`, that the next pass can take.
template <class Update>
int tuned_steps(const Pass<Update>& /*pass*/, int wanted) {
  return wanted;
}

template <class Update>
void tuned_pass(const Pass<Update>& pass) {
  using Sweep = TileSweep<Update>;
  const Box& cells = pass.cells;
  const auto even_share = [](int length, int most) {
    return divide_up(length, divide_up(length, most));
  };
  Cell size{round_up(even_share(cells.extent(0), Sweep::widest), Sweep::line),
            even_share(cells.extent(1), Sweep::tallest), 1};

  // Cut along the sweep only as far as it takes to keep the threads evenly busy.
  const int length = cells.extent(Sweep::along);
  size[Sweep::along] = length;
  const Count columns =
      Count{divide_up(cells.extent(0), size[0])} * divide_up(cells.extent(1), size[1]);
  const Count threads = std::min<Count>(thread_count(), divide_up<Count>(cells.count(), 1024));
  const auto time_with = [&](int bands) {
    return divide_up(columns * bands, threads) * (divide_up(length, bands) + 2 * pass.steps);
  };
  int bands = 1;
  for (int more = 2; more <= threads; ++more) {
    if (time_with(more) < time_with(bands)) bands = more;
  }
  size[Sweep::along] = divide_up(length, bands);

  Box tiles;
  for (int axis = 0; axis < 3; ++axis) tiles.hi[axis] = divide_up(cells.extent(axis), size[axis]);
  for_each_task<Kokkos::Dynamic>("nijimi::diffusion::wavefront", tiles.count(), [&](Count n) {
    const Cell place = tiles.cell_at(n);
    Box tile;
    for (int axis = 0; axis < 3; ++axis) {
      tile.lo[axis] = cells.lo[axis] + place[axis] * size[axis];
      tile.hi[axis] = std::min(tile.lo[axis] + size[axis], cells.hi[axis]);
    }
    Sweep(pass, tile).run();
  });
}

}  // namespace nijimi::diffusion
