#include "flood/surface/banks.hpp"

#include "grid/geometry.hpp"
#include "parallel/loop.hpp"

namespace nijimi::flood {
namespace {

// The ground round a cell: 0 up to its own height, and 1 from that of its highest neighbour.
class Relief {
 public:
  static constexpr int reach = SparseLayout::halo;

  NIJIMI_INLINE Relief(const Terrain& terrain, int i, int j, double rise) {
    const double own = terrain.ground[terrain.layout.offset(i, j)];
    const double per_rise = 1 / rise;
    for (int y = -reach; y <= reach; ++y) {
      for (int x = -reach; x <= reach; ++x) {
        const double height =
            (terrain.ground[terrain.layout.offset(i + x, j + y)] - own) * per_rise;
        heights_[y + reach][x + reach] = clamped(height, 0.0, 1.0);
      }
    }
  }

  constexpr double at(int axis, int along, int across) const {
    return axis == 0 ? heights_[across + reach][along + reach]
                     : heights_[along + reach][across + reach];
  }

  // Whether each wall of the cell goes on both ways, as far as can be seen or into a corner.
  constexpr bool has_straight_walls() const {
    for (int side = 0; side < 4; ++side) {
      const auto is_high = [&](int along, int across) {
        return at(axis_of(side), along, across) > 0.5;
      };
      for (int way = -1; way <= 1 && is_high(direction_of(side), 0); way += 2) {
        for (int n = 1; n <= reach && !is_high(0, way * n); ++n) {
          if (!is_high(direction_of(side), way * n)) return false;
        }
      }
    }
    return true;
  }

  // Scharr's, which is nearly the same in all directions.
  constexpr double gradient(int axis, int along, int across) const {
    const auto change = [&](int offset) {
      return at(axis, along + 1, across + offset) - at(axis, along - 1, across + offset);
    };
    return 10 * change(0) + 3 * (change(-1) + change(1));
  }

 private:
  std::array<std::array<double, 2 * reach + 1>, 2 * reach + 1> heights_{};
};

// The direction in which the ground changes least, by its structure tensor. It is shorter where no
// direction stands out, as beside a small building.
NIJIMI_INLINE Marks bank_of(const Relief& relief) {
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      const double along_x = relief.gradient(0, x, y);
      const double along_y = relief.gradient(1, y, x);
      xx += along_x * along_x;
      xy += along_x * along_y;
      yy += along_y * along_y;
    }
  }
  const double gap = std::sqrt((xx - yy) * (xx - yy) + 4 * xy * xy);  // between its eigenvalues
  if (!(gap > 0)) return {};
  // Even a straight staircase is a little rough.
  const double coherence = lesser(3 * gap / (xx + yy + gap), 1.0);
  const auto component = [&](double square) {
    return static_cast<int>(bank_unit * std::sqrt(coherence * greater(square, 0.0)));
  };
  const double cosine = (yy - xx) / gap;  // of twice its angle
  return Marks::of_bank(component((1 + cosine) / 2),
                        (xy > 0 ? -1 : 1) * component((1 - cosine) / 2));
}

}  // namespace

void mark_banks(const Terrain& terrain, std::int32_t* marks) {
  const Box& block = terrain.layout.block;
  for_each_index(
      "nijimi::flood::mark_banks", block.count(), KOKKOS_LAMBDA(Count n) {
        const Cell cell = terrain.layout.block.cell_at(n);
        const double own = terrain.ground[terrain.layout.offset(cell)];
        if (own >= wall_height) return;
        double rise = 0;
        for (int side = 0; side < 4; ++side)
          rise = greater(rise, terrain.ground[terrain.layout.offset(across(cell, side))] - own);
        if (rise < still_depth) return;
        const Relief relief(terrain, cell[0], cell[1], rise);
        if (!relief.has_straight_walls()) marks[terrain.layout.offset(cell)] = bank_of(relief).word;
      });
}

}  // namespace nijimi::flood
