#pragma once

// Four ways to find the conductances round a cell, from the cheapest to the one that takes any
// case. Where two of them apply, they give the same bits.

#include "diffusion/physics/medium.hpp"
#include "diffusion/update.hpp"

namespace nijimi::diffusion {

// Equal cells, whose conductances do not depend on u.
template <class Derived>
struct FixedConductances {
  static constexpr double volume(Count /*cell*/) { return 1; }

  template <int Dimensions, class Real>
  KOKKOS_FORCEINLINE_FUNCTION auto of_sides(Count cell, const Neighbourhood<Real>& /*u*/) const {
    const auto& self = static_cast<const Derived&>(*this);
    std::array<Real, 2 * Dimensions> result{};
    for (int side = 0; side < 2 * Dimensions; ++side)
      result[side] = static_cast<Real>(
          self.between(cell, cell + self.material.layout.step(side), axis_of(side)));
    return result;
  }
};

// Constant materials. With the conductance between each pair of them at hand, a cell needs only its
// one byte of material, and no division.
template <class Real>
struct PairConductances : FixedConductances<PairConductances<Real>> {
  Array<const Real> table;
  int kinds;
  Field<const std::uint8_t> material;

  explicit PairConductances(const Medium& medium)
      : kinds(static_cast<int>(medium.materials.size())), material(medium.material) {
    const auto materials = to_host(medium.materials);
    std::vector<Real> values;
    for (int axis = 0; axis < medium.dimensions; ++axis) {
      for (const MaterialProperties& a : materials) {
        for (const MaterialProperties& b : materials) {
          values.push_back(
              static_cast<Real>(in_series(a.conductivity[axis], b.conductivity[axis], {}) *
                                medium.per_spacing_squared[axis]));
        }
      }
    }
    table = to_device("nijimi::diffusion::pair_conductances", values);
  }

  KOKKOS_FORCEINLINE_FUNCTION Real between(Count cell, Count other, int axis) const {
    return between_materials(material[cell], material[other], axis);
  }
  KOKKOS_FORCEINLINE_FUNCTION Real between_materials(unsigned a, unsigned b, int axis) const {
    return table((axis * kinds + a) * kinds + b);
  }
};

// Conductivity that may also vary in space.
struct FieldConductances : Medium, FixedConductances<FieldConductances> {
  explicit FieldConductances(const Medium& medium) : Medium(medium) {}

  KOKKOS_FORCEINLINE_FUNCTION double between(Count cell, Count other, int axis) const {
    return Medium::between(cell, other, axis, {});
  }
};

// Equal cells, whose conductivity may also depend on u.
struct TableConductances : Medium {
  explicit TableConductances(const Medium& medium) : Medium(medium) {}

  static constexpr double volume(Count /*cell*/) { return 1; }

  // Of a cell's conductivity. One that is the same every way is a level piece, and else none holds.
  KOKKOS_FORCEINLINE_FUNCTION TablePiece piece_at(Count cell, double u) const {
    const MaterialProperties& own = properties(cell);
    if (own.piece_count > 0) return *conductor(cell, 0).piece_at(u);
    const Point& along = own.conductivity;
    const bool is_even =
        !own.varies && along[dimensions / 2] == along[0] && along[dimensions - 1] == along[0];
    constexpr double endless = std::numeric_limits<double>::max();
    return {is_even ? -endless : endless, endless, 0, along[0], 0};
  }

  // Between two cells in one piece of a table, as most are.
  KOKKOS_FORCEINLINE_FUNCTION double within(const TablePiece& piece, int side, double u,
                                            double beyond) const {
    return piece.at((u + beyond) / 2) * per_spacing_squared[axis_of(side)];
  }

  template <int Dimensions, class Real>
  KOKKOS_FORCEINLINE_FUNCTION auto of_sides(Count cell, const Neighbourhood<Real>& u) const {
    const TablePiece piece = piece_at(cell, u.centre);
    std::array<Real, 2 * Dimensions> result{};
    for (int side = 0; side < 2 * Dimensions; ++side) {
      const double beyond = value_across(u, side);
      const bool is_alike = material[cell + material.layout.step(side)] == material[cell] &&
                            piece.from <= beyond && beyond <= piece.to;
      result[side] = static_cast<Real>(is_alike ? within(piece, side, u.centre, beyond)
                                                : conductance(cell, side, u.centre, beyond, {}));
    }
    return result;
  }
};

// Any cells and any materials.
struct GradedConductances : Medium {
  explicit GradedConductances(const Medium& medium) : Medium(medium) {}

  KOKKOS_FORCEINLINE_FUNCTION double volume(Count cell) const { return sizes.volume(cell); }

  NIJIMI_ROUTINE double of_side(Count cell, int side, double u, double beyond) const {
    return conductance(cell, side, u, beyond, sizes.face(cell, side));
  }

  template <int Dimensions, class Real>
  KOKKOS_FORCEINLINE_FUNCTION auto of_sides(Count cell, const Neighbourhood<Real>& u) const {
    std::array<Real, 2 * Dimensions> result{};
    for (int side = 0; side < 2 * Dimensions; ++side)
      result[side] = static_cast<Real>(of_side(cell, side, u.centre, value_across(u, side)));
    return result;
  }
};

}  // namespace nijimi::diffusion
