#pragma once

#include "diffusion/physics/conductances.hpp"
#include "diffusion/physics/physics.hpp"

namespace nijimi::diffusion {

// One explicit step of any cell, as if every boundary face were insulated.
template <class Number, int Dimensions, class Conductances>
struct CellStep {
  using Real = Number;
  static constexpr int dimensions = Dimensions;
  static constexpr bool has_tables = std::is_same_v<Conductances, TableConductances>;

  // All that a cell's update needs beside u.
  struct Coefficients {
    std::array<Real, 2 * Dimensions> conductance;
    Real source;
    Real rate;
  };

  Conductances medium;
  SourceTerms sources;
  Array<Real> rates;  // by material: the step over the capacity
  Field<const Real> from{};
  Field<Real> to{};

  explicit CellStep(const Physics& physics)
      : medium(physics.medium),
        sources(physics.sources.on_device()),
        rates("nijimi::diffusion::rates", physics.medium.materials.size()) {}

  void set_step(const DiffusionCase& problem, double dt) {
    std::vector<Real> values(rates.size());
    for (std::size_t n = 0; n < problem.materials.size(); ++n) {
      values[n] = static_cast<Real>(dt / problem.materials[n].capacity);
    }
    copy_to_device(rates, values);
  }

  KOKKOS_FORCEINLINE_FUNCTION Real between(Count cell, Count other, int axis) const {
    return static_cast<Real>(medium.between(cell, other, axis));
  }

  KOKKOS_FORCEINLINE_FUNCTION Coefficients coefficients(Count cell) const {
    const int material = medium.material[cell];
    const double volume = medium.volume(cell);
    const auto source = static_cast<Real>(sources.at(cell, material) * volume);
    const Real rate = rates(material) / static_cast<Real>(volume);
    return {medium.template of_sides<Dimensions>(cell, around(cell)), source, rate};
  }

  KOKKOS_FORCEINLINE_FUNCTION Neighbourhood<Real> around(Count cell) const {
    return neighbourhood<Dimensions>(&from[cell], from.layout.stride);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Real next(const Neighbourhood<Real>& u,
                                               const Coefficients& given) {
    return warmed(u.centre, given.rate, net_gain<Dimensions>(u, given.conductance, given.source));
  }
  KOKKOS_FORCEINLINE_FUNCTION static Real warmed(Real u, Real rate, Real gain) {
    return fma(rate, gain, u);
  }

  KOKKOS_FORCEINLINE_FUNCTION Real next(Count cell) const {
    return next(around(cell), coefficients(cell));
  }
};

template <class Step>
void step_each_cell(const Step& step, const Box& cells) {
  for_each_cell(
      "nijimi::diffusion::general", cells, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = step.from.layout.offset(i, j, k);
        step.to[cell] = step.next(cell);
      });
}

// What the heat that came through a cell's boundary faces adds to its step.
template <class Real>
KOKKOS_INLINE_FUNCTION Real rise_from(const Flows& heat, double capacity) {
  return static_cast<Real>(heat.net / capacity);
}

}  // namespace nijimi::diffusion
