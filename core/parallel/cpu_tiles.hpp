#pragma once

#include "parallel/device.hpp"
#include "parallel/loop.hpp"

namespace nijimi {

// Of a core's first or second level, for data. Some systems do not say.
inline Count cache_bytes(int level) {
  static const Count first = std::max(sysconf(_SC_LEVEL1_DCACHE_SIZE), 32L << 10);
  static const Count second = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 256L << 10);
  return level == 1 ? first : second;
}

// Tiles that a thread sweeps through along one axis.
struct TileLimits {
  int along;
  int widest;   // along x
  int tallest;  // along y, unless the sweep is
  int run_up;   // what it costs to start a sweep, as a length
};

// Cuts a box into tiles, and calls sweep(tile) for each on one thread.
template <class Sweep>
void for_each_tile(const char* label, const Box& cells, const TileLimits& limits,
                   const Sweep& sweep) {
  if (cells.empty()) return;
  const auto even_share = [](int length, int most) {
    return divide_up(length, divide_up(length, most));
  };
  const int length = cells.extent(limits.along);
  constexpr int line = 16;  // so that tiles share no cache line, in either precision
  Cell size{round_up(even_share(cells.extent(0), limits.widest / line * line), line),
            even_share(cells.extent(1), limits.tallest), 1};
  size[limits.along] = length;

  // Cut along the sweep only as far as it takes to keep the threads evenly busy.
  const Count columns =
      Count{divide_up(cells.extent(0), size[0])} * divide_up(cells.extent(1), size[1]);
  const Count threads = std::min<Count>(thread_count(), divide_up<Count>(cells.count(), 1024));
  const auto time_with = [&](int bands) {
    return divide_up(columns * bands, threads) * (divide_up(length, bands) + limits.run_up);
  };
  int bands = 1;
  for (int more = 2; more <= threads; ++more) {
    if (time_with(more) < time_with(bands)) bands = more;
  }
  size[limits.along] = divide_up(length, bands);

  Box tiles;
  for (int axis = 0; axis < 3; ++axis) tiles.hi[axis] = divide_up(cells.extent(axis), size[axis]);
  for_each_task<Kokkos::Dynamic>(label, tiles.count(), [&](Count n) {
    const Cell place = tiles.cell_at(n);
    Box tile;
    for (int axis = 0; axis < 3; ++axis) {
      tile.lo[axis] = cells.lo[axis] + place[axis] * size[axis];
      tile.hi[axis] = std::min(tile.lo[axis] + size[axis], cells.hi[axis]);
    }
    sweep(tile);
  });
}

}  // namespace nijimi
