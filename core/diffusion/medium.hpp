#pragma once

#include "diffusion/conductivity.hpp"
#include "diffusion/painting.hpp"
#include "grid/field.hpp"

namespace nijimi::diffusion {

// A material on the device. Held and ambient regions, and what lies beyond a wall, are all zeros.
struct Substance {
  Point conductivity{};
  double capacity = 0;
  bool varies = false;  // the conductivity is in Medium::varying_conductivity
  int table_first = 0;
  int table_rows = 0;
};

// What the cells are made of. Conductances are per volume of a cell.
struct Medium {
  int dimensions;
  Point per_spacing_squared{};
  Field<std::uint8_t> material;
  Array<Substance> substances;
  Array<TablePoint> tables;
  Field<double> varying_conductivity;  // exists only if some material needs it

  // A tabled material starts at the largest conductivity in its table.
  Medium(const DiffusionCase& problem, const Layout& layout, const Painting& painting);

  // Sets the conductivity of tabled materials from u, whose halo is filled.
  template <class Real>
  void follow(const Field<Real>& u) const;

  KOKKOS_INLINE_FUNCTION const Substance& substance(Count cell) const {
    return substances(material[cell]);
  }
  KOKKOS_INLINE_FUNCTION double conductivity(Count cell, int axis) const {
    return substance(cell).varies ? varying_conductivity[cell] : substance(cell).conductivity[axis];
  }

  // Of two cells that are neighbours along an axis, in either order. A harmonic mean within a
  // tabled material would freeze a front that moves into zero conductivity.
  KOKKOS_INLINE_FUNCTION double between(Count cell, Count other, int axis) const {
    const double a = conductivity(cell, axis);
    const double b = conductivity(other, axis);
    const bool shares_table = material[cell] == material[other] && substance(cell).table_rows > 0;
    return (shares_table ? (a + b) / 2 : harmonic_mean(a, b)) * per_spacing_squared[axis];
  }
  KOKKOS_INLINE_FUNCTION double conductance(Count cell, int side) const {
    return between(cell, cell + material.layout.step(side), axis_of(side));
  }

  KOKKOS_INLINE_FUNCTION double total_conductance(Count cell) const {
    double total = 0;
    for (int side = 0; side < 2 * dimensions; ++side) total += conductance(cell, side);
    return total;
  }
};

}  // namespace nijimi::diffusion
