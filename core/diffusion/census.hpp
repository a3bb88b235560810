#pragma once

#include "base/sum.hpp"
#include "diffusion/medium.hpp"
#include "parallel/ranks.hpp"

namespace nijimi::diffusion {

// Totals over the solved cells of all ranks. Heat is per volume of one cell.
struct Census {
  static constexpr Count none = std::numeric_limits<Count>::max();

  Extremes u;
  CompensatedSum heat;
  double absolute_heat = 0;
  Count first_not_finite = none;  // a position in the grid

  constexpr void join(const Census& other) {
    u.join(other.u);
    heat.join(other.heat);
    absolute_heat += other.absolute_heat;
    first_not_finite = std::min(first_not_finite, other.first_not_finite);
  }
};

template <class Real>
Census take_census(const Medium& medium, const Field<Real>& u, const Box& grid) {
  const auto material = medium.material;
  const auto substances = medium.substances;
  return ranks::join(reduce_cells<Census>(
      "nijimi::diffusion::census", u.layout.block,
      KOKKOS_LAMBDA(int i, int j, int k, Census& census) {
        const double capacity = substances(material(i, j, k)).capacity;
        const double value = u(i, j, k);
        if (capacity == 0) return;
        census.u.add(value);
        census.heat.add(capacity * value);
        census.absolute_heat += capacity * std::abs(value);
        if (!std::isfinite(value)) {
          census.first_not_finite = std::min(census.first_not_finite, grid.position({i, j, k}));
        }
      }));
}

}  // namespace nijimi::diffusion
