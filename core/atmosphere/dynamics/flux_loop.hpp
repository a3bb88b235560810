#pragma once

// Passes over a box for laws in flux form. A Law has a mesh(), and two more calls:
//   flux<Axis>(site), through a cell's lower face along x, y or, for 2, upwards;
//   apply(site, OnFaces), which must write nothing that a flux reads.
// A GPU works out each flux for both cells that share it, and a CPU keeps it for the second.

#include "atmosphere/dynamics/mesh.hpp"
#include "parallel/device.hpp"
#include "parallel/fused_loop.hpp"

namespace nijimi::atmosphere {

#if NIJIMI_ON_HOST

// A tile that one thread goes through along y. It takes each plane one axis at a time, so that few
// arrays stream at once, and keeps each law's fluxes along y for the next plane.
template <class Real>
class FluxTile {
 public:
  FluxTile(const Box& tile, int laws)
      : tile_(tile),
        pitch_(round_up(tile.extent(0) + 1, line)),
        plane_(pitch_ * (tile.extent(1) + 1) + line) {
    static thread_local std::vector<Real> memory;
    memory.resize(std::max<std::size_t>(memory.size(), plane_ * (2 + 2 * laws) + line));
    void* start = memory.data();
    std::size_t room = memory.size() * sizeof(Real);
    planes_ = static_cast<Real*>(std::align(line * sizeof(Real), 1, start, room));
  }

  template <class Law>
  void advance(const Law& law, int number, int j) const {
    const Box cells = tile_.with_range(2, j, j + 1);
    Real* const west = plane(0);
    Real* const bottom = plane(1);
    Real* const south = plane(2 + 2 * number + j % 2);
    Real* const north = plane(3 + 2 * number - j % 2);
    find<0>(law, cells.with_range(0, cells.lo[0], cells.hi[0] + 1), west);
    find<2>(law, cells.with_range(1, cells.lo[1], cells.hi[1] + 1), bottom);
    if (law.mesh().north == 0)
      return apply(law, cells, {west, west + 1, west, west, bottom, bottom + pitch_});
    if (j == tile_.lo[2]) find<1>(law, cells, south);
    find<1>(law, cells.moved({0, 0, 1}), north);
    apply(law, cells, {west, west + 1, south, north, bottom, bottom + pitch_});
  }

 private:
  static constexpr int line = 64 / sizeof(Real);

  Real* plane(int number) const { return planes_ + number * plane_; }

  // Calls visit(law, site, place in a plane). The copy shows the compiler that no store changes
  // the law's own numbers.
  template <class Law, class Visit>
  NIJIMI_INLINE void sweep(const Law& given, const Box cells, const Visit& visit) const {
    const Law law = given;
    const int width = cells.extent(0);
    for (int level = cells.lo[1]; level < cells.hi[1]; ++level) {
      const Site<Real> first = law.mesh().site(cells.lo[0], level, cells.lo[2]);
      const Count row = (level - cells.lo[1]) * pitch_;
      const auto one = [&](int n) NIJIMI_INLINE_LAMBDA { visit(law, first.along_x(n), row + n); };
#pragma omp simd
      for (int n = 0; n < width; ++n) one(n);
    }
  }

  template <int Axis, class Law>
  [[gnu::noinline]] void find(const Law& law, const Box& cells, Real* fluxes) const {
    sweep(law, cells, [=](const Law& own, const Site<Real>& at, Count n) NIJIMI_INLINE_LAMBDA {
      fluxes[n] = own.template flux<Axis>(at);
    });
  }

  template <class Law>
  [[gnu::noinline]] void apply(const Law& law, const Box& cells,
                               const OnFaces<const Real*>& all) const {
    sweep(law, cells, [all](const Law& own, const Site<Real>& at, Count n) NIJIMI_INLINE_LAMBDA {
      own.apply(at,
                {all.west[n], all.east[n], all.south[n], all.north[n], all.bottom[n], all.top[n]});
    });
  }

  Box tile_;
  Count pitch_, plane_;
  Real* planes_;
};

template <class Real, class... Laws>
void for_each_balance(const char* label, const Box& box, const Laws&... laws) {
  if (box.empty()) return;
  constexpr int widest = 512;
  constexpr int plane_cells = 24'000 / sizeof(Real);  // a dozen planes fit a second-level cache
  const auto threads =
      static_cast<int>(std::min<Count>(thread_count(), divide_up(box.count(), cells_per_task)));
  const int along_y = box.extent(2) >= 2 * threads ? threads : 1;
  const int bands = divide_up(box.extent(1), plane_cells / std::min(box.extent(0), widest));
  const Box tiles{{},
                  {divide_up(box.extent(0), widest), round_up(bands, threads / along_y), along_y}};
  for_each_task(label, tiles.count(), [&](Count task) {
    Box tile;
    for (int axis = 0; axis < 3; ++axis) {
      const auto edge = [&](int n) {
        const auto cells = static_cast<int>(Count{box.extent(axis)} * n / tiles.hi[axis]);
        return std::min(box.lo[axis] + round_up(cells, axis == 0 ? 16 : 1), box.hi[axis]);
      };
      tile = tile.with_range(axis, edge(tiles.cell_at(task)[axis]),
                             edge(tiles.cell_at(task)[axis] + 1));
    }
    const FluxTile<Real> fluxes(tile, sizeof...(laws));
    for (int j = tile.lo[2]; j < tile.hi[2]; ++j) {
      int number = 0;
      (fluxes.advance(laws, number++, j), ...);
    }
  });
}

#else

template <class Real, class Law>
struct WithBothFaces {
  Law law;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Mesh<Real>& mesh = law.mesh();
    const Site<Real> at = mesh.site(i, level, j);
    law.apply(at, {law.template flux<0>(at), law.template flux<0>(mesh.template beyond<0>(at)),
                   law.template flux<1>(at), law.template flux<1>(mesh.template beyond<1>(at)),
                   law.template flux<2>(at), law.template flux<2>(mesh.template beyond<2>(at))});
  }
};

template <class Real, class... Laws>
void for_each_balance(const char* label, const Box& box, const Laws&... laws) {
  for_each_cell_fused(label, box, WithBothFaces<Real, Laws>{laws}...);
}
#endif

}  // namespace nijimi::atmosphere
