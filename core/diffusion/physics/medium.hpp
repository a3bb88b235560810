#pragma once

#include "diffusion/physics/conductivity.hpp"
#include "diffusion/physics/material_map.hpp"
#include "grid/cell_sizes.hpp"
#include "grid/halo.hpp"

namespace nijimi::diffusion {

// A material on the device. Held and ambient regions, and what lies beyond a wall, are all zeros.
struct MaterialProperties {
  Point conductivity{};  // of a table, the largest
  double capacity = 0;   // of a table, the least
  bool varies = false;   // the conductivity is in Medium::varying_conductivity
  int first_piece = 0;
  int piece_count = 0;
  int first_capacity_piece = 0;
  int capacity_piece_count = 0;
};

// A CutPlan on the device.
struct IrregularCells {
  Array<const int> number;  // by offset, counted from 1; empty if no rank has any
  Array<const IrregularCell> cells;
  Array<const Link> links;
  Array<const Share> shares;
  Count own_count = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool exist() const { return number.data() != nullptr; }
  KOKKOS_FORCEINLINE_FUNCTION const IrregularCell* find(Count cell) const {
    return exist() && number(cell) > 0 ? &cells(number(cell) - 1) : nullptr;
  }
  KOKKOS_FORCEINLINE_FUNCTION const Link* link(Count cell, int side) const {
    const IrregularCell* own = find(cell);
    return own != nullptr && own->link[side] != IrregularCell::plain ? &links(own->link[side])
                                                                     : nullptr;
  }
};

// Of regular cells only.
struct IsMaterial {
  Field<const std::uint8_t> material;
  IrregularCells irregular;
  int index;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Count cell) const {
    return material[cell] == index && irregular.find(cell) == nullptr;
  }
};

// What the cells are made of. A conductance is that of a whole face, conductivity × area /
// distance, and so the same from either side. Like capacities, sources and flows, it is then
// divided by the volume of the mean cell, so that equal cells have k / h².
struct Medium {
  int dimensions;
  Point per_spacing_squared{};
  CellSizes sizes;
  Field<const std::uint8_t> material;  // of a cut cell, its host
  IrregularCells irregular;
  Array<const MaterialProperties> materials;
  Array<const TablePiece> tables, capacity_tables;
  Field<const double> varying_conductivity;  // exists only if some material needs it

  Medium(const DiffusionCase& problem, const Layout& layout, const Halo& halo,
         const MaterialMap& material_map, double reference);

  bool has_tables() const { return tables.size() > 0; }
  KOKKOS_FORCEINLINE_FUNCTION bool has_varying_capacity() const {
    return capacity_tables.size() > 0;
  }

  KOKKOS_INLINE_FUNCTION const MaterialProperties& properties(Count cell) const {
    return materials(material[cell]);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_solved(Count cell) const {
    return properties(cell).capacity > 0;
  }

  // With a table at its least, and no latent heat.
  KOKKOS_FORCEINLINE_FUNCTION double capacity(Count cell) const {
    const IrregularCell* own = irregular.find(cell);
    return own != nullptr ? own->capacity : properties(cell).capacity * sizes.volume(cell);
  }

  KOKKOS_INLINE_FUNCTION Property capacity_of(int index) const {
    const MaterialProperties& own = materials(index);
    return {own.capacity, capacity_tables.data() + own.first_capacity_piece,
            own.capacity_piece_count};
  }

  // The heat that takes a cell from one value to another, and its capacity at the second.
  NIJIMI_ROUTINE ValueAndSlope heat_between(Count cell, double from, double to) const {
    ValueAndSlope heat{0, 0};
    const auto add = [&](int index, double volume) {
      heat.value += volume * capacity_of(index).integral(from, to);
      heat.slope += volume * capacity_of(index).at(to);
    };
    const IrregularCell* own = irregular.find(cell);
    if (own == nullptr) add(material[cell], sizes.volume(cell));
    for (int n = own != nullptr ? own->first_share : 0; own != nullptr && n < own->end_share; ++n)
      add(irregular.shares(n).material, irregular.shares(n).stored);
    return heat;
  }

  // The value that a solved cell reaches when it gains some heat.
  NIJIMI_ROUTINE double warmed(Count cell, double u, double heat) const {
    const double farthest = u + heat / capacity(cell);
    if (irregular.find(cell) == nullptr) {
      const Property own = capacity_of(material[cell]);
      return own.has_table() ? absorb(own, u, 0, 1, heat / sizes.volume(cell)) : farthest;
    }
    const auto excess = [&](double v) {
      const ValueAndSlope taken = heat_between(cell, u, v);
      return ValueAndSlope{taken.value - heat, taken.slope};
    };
    return find_root(excess, lesser(u, farthest), greater(u, farthest), farthest);
  }

  // These five count a table at its largest.
  KOKKOS_INLINE_FUNCTION double conductivity(Count cell, int axis) const {
    return properties(cell).varies ? varying_conductivity[cell]
                                   : properties(cell).conductivity[axis];
  }
  // Of two cells that are neighbours along an axis, in either order.
  KOKKOS_FORCEINLINE_FUNCTION double between(Count cell, Count other, int axis,
                                             const FaceShape& shape) const {
    return in_series(conductivity(cell, axis), conductivity(other, axis), shape) *
           per_spacing_squared[axis];
  }
  KOKKOS_INLINE_FUNCTION double conductance(Count cell, int side) const {
    const Count other = cell + material.layout.step(side);
    if (const Link* link = irregular.link(cell, side))
      return largest_conductance(*link, cell, side);
    return sizes.are_equal() ? between(cell, other, axis_of(side), {})
                             : between(cell, other, axis_of(side), sizes.face(cell, side));
  }
  NIJIMI_ROUTINE double largest_conductance(const Link& link, Count cell, int side) const {
    const int axis = axis_of(side);
    const Count other = cell + material.layout.step(side);
    const Conductor lower{conductivity(std::min(cell, other), axis)};
    const Conductor upper{conductivity(std::max(cell, other), axis)};
    return link.pass(lower, 0, {materials(link.layer).conductivity[axis]}, upper, 0).conductance;
  }
  KOKKOS_INLINE_FUNCTION double total_conductance(Count cell) const {
    double total = 0;
    for (int side = 0; side < 2 * dimensions; ++side) total += conductance(cell, side);
    return total;
  }

  // That between a cell and a copy of itself, for a conductivity of 1.
  KOKKOS_FORCEINLINE_FUNCTION double self_conductance(Count cell, int axis) const {
    const FaceShape shape = sizes.face(cell, 2 * axis);
    return shape.area * shape.per_near_width * per_spacing_squared[axis];
  }

  KOKKOS_INLINE_FUNCTION Conductor conductor(Count cell, int axis) const {
    const MaterialProperties& own = properties(cell);
    return {conductivity(cell, axis), tables.data() + own.first_piece, own.piece_count};
  }

  NIJIMI_ROUTINE Link::Passage pass(const Link& link, Count cell, int side, double u,
                                    double beyond) const {
    const int axis = axis_of(side);
    const Count other = cell + material.layout.step(side);
    const MaterialProperties& layer = materials(link.layer);
    const Conductor middle{layer.conductivity[axis], tables.data() + layer.first_piece,
                           layer.piece_count};
    return side % 2 == 1
               ? link.pass(conductor(cell, axis), u, middle, conductor(other, axis), beyond)
               : link.pass(conductor(other, axis), beyond, middle, conductor(cell, axis), u);
  }

  // The rate at which heat comes into any cell from its neighbour across a side.
  NIJIMI_ROUTINE double inflow(Count cell, int side, double u, double beyond) const {
    const Link* link = irregular.link(cell, side);
    return (beyond - u) * (link != nullptr
                               ? pass(*link, cell, side, u, beyond).conductance
                               : conductance(cell, side, u, beyond, sizes.face(cell, side)));
  }

  // The flow across a side that has no link, over the difference in u that drives it.
  KOKKOS_INLINE_FUNCTION double conductance(Count cell, int side, double u, double beyond,
                                            const FaceShape& shape) const {
    const Count other = cell + material.layout.step(side);
    const Conductor a = conductor(cell, axis_of(side));
    const Conductor b = conductor(other, axis_of(side));
    const bool shares_table = a.has_table() && material[cell] == material[other];
    return (shares_table ? a.mean(u, beyond) * (shape.area * shape.per_distance)
                         : in_series(a, u, b, beyond, shape)) *
           per_spacing_squared[axis_of(side)];
  }
};

}  // namespace nijimi::diffusion
