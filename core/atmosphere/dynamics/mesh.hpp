#pragma once

// The terrain-following C grid, as kernels see it. Height is z = ζ + h (1 − ζ/H), after Gal-Chen
// and Somerville, so the Jacobian J = ∂z/∂ζ is one number for each column.
//
// Memory runs along x, then up, then along y, so a box's axes are x, level, y. A field on faces
// has, at a cell's index, the value on its lower face.

#include <array>
#include <cmath>

#include "base/box.hpp"
#include "base/inline.hpp"

namespace nijimi::atmosphere {

// Of a cell in an array. A GPU's 64-bit sums take two instructions and two registers.
#ifdef __CUDACC__
using Offset = int;
#else
using Offset = Count;
#endif

// Fifth-order fluxes reach three cells, and the wind there needs the mass of one more.
inline constexpr int stencil_reach = 3;
inline constexpr int halo_width = stencil_reach + 1;

// The axis of a box along which x, 0, or y, 1, runs.
constexpr int box_axis(int horizontal) { return 2 * horizontal; }

// The value on a face, from the pairs of cells either side of it, nearest first: their sums give a
// centred value, and their differences lean it upwind.
template <class Real>
struct FaceWeights {
  std::array<Real, 3> centred, upwind;

  // With room for so many cells on both sides: fifth order, third order, or the mean.
  static constexpr FaceWeights with_room(int cells) {
    if (cells >= 3) {
      return {{Real(37.0 / 60), Real(-8.0 / 60), Real(1.0 / 60)},
              {Real(10.0 / 60), Real(-5.0 / 60), Real(1.0 / 60)}};
    }
    if (cells == 2)
      return {{Real(7.0 / 12), Real(-1.0 / 12), 0}, {Real(3.0 / 12), Real(-1.0 / 12), 0}};
    return {{Real(0.5), 0, 0}, {0, 0, 0}};
  }
};

// A layer of cells and the faces beneath them. Lengths are in ζ.
template <class Real>
struct alignas(16) Level {
  Real per_depth;
  Real per_gap;      // from the centres below; 0 at the ground and the lid
  Real is_aloft;     // 0 at the ground and the lid, and 1 between
  Real lower_share;  // of the gap, in the cell below
  Real decay;        // 1 − ζ/H: how much of the ground's slope is left at the centres
  Real face_decay;
  Real absorption;  // of w, per second
  Real depth;
  FaceWeights<Real> at_face;
  FaceWeights<Real> at_centre;  // for w, whose neighbours lie on faces

  NIJIMI_INLINE Real on_face(Real below, Real above) const {
    return std::fma(lower_share, below - above, above);
  }
};

// One number for each column, or for each of its faces along x and along y.
template <class Plane>
struct GroundPlanes {
  Plane jacobian, per_jacobian;
  std::array<Plane, 2> tilt;        // the slope over J
  std::array<Plane, 4> lift;        // half that, on its west, east, south and north faces
  std::array<Plane, 2> face_slope;  // from the two columns beside a face
  std::array<Plane, 2> face_reach;  // J over the spacing; 0 on a side, which feels no pressure
  Plane sponge;                     // per second
  Plane drag;                       // the coefficient for the lowest level's wind

  template <class Other, class Visit>
  void pair_with(Other& other, const Visit& visit) {
    visit(jacobian, other.jacobian);
    visit(per_jacobian, other.per_jacobian);
    visit(sponge, other.sponge);
    visit(drag, other.drag);
    for (int side = 0; side < 4; ++side) visit(lift[side], other.lift[side]);
    for (int axis = 0; axis < 2; ++axis) {
      visit(tilt[axis], other.tilt[axis]);
      visit(face_slope[axis], other.face_slope[axis]);
      visit(face_reach[axis], other.face_reach[axis]);
    }
  }
};

template <class Real>
struct Site {
  Offset cell, column;
  const Level<Real>* level;  // [-1] and [1] are its neighbours

  NIJIMI_INLINE Site along_x(int cells) const { return {cell + cells, column + cells, level}; }
};

template <class Real>
struct Mesh {
  int first_i, first_j;      // of the block
  Offset origin, up, north;  // in x–z, north is 0, and so nothing varies along y
  Offset column_origin, column_north;
  std::array<Real, 2> per_spacing;  // 0 along an axis that nothing can cross
  Real gravity;
  const Level<Real>* levels;
  GroundPlanes<const Real*> ground;

  NIJIMI_INLINE Site<Real> site(int i, int level, int j) const {
    return {origin + level * up + (j - first_j) * north + (i - first_i), column_at(i, j),
            levels + level};
  }
  NIJIMI_INLINE Offset column_at(int i, int j) const {
    return column_origin + (j - first_j) * column_north + (i - first_i);
  }

  // The axes are x, y and up.
  NIJIMI_INLINE Offset step(int axis) const { return axis == 0 ? 1 : axis == 1 ? north : up; }
  NIJIMI_INLINE Offset column_step(int axis) const {
    return axis == 0 ? 1 : axis == 1 ? column_north : 0;
  }
  template <int Axis>
  NIJIMI_INLINE Site<Real> beyond(const Site<Real>& at) const {
    return {at.cell + step(Axis), at.column + column_step(Axis), at.level + (Axis == 2 ? 1 : 0)};
  }
};

// Something on each face of a cell: along x, along y and upwards, the lower face first.
template <class Real>
struct OnFaces {
  Real west, east, south, north, bottom, top;

  // Of fluxes, per unit of volume.
  NIJIMI_INLINE Real convergence(const Mesh<Real>& mesh, Real per_depth) const {
    return std::fma(west - east, mesh.per_spacing[0],
                    std::fma(south - north, mesh.per_spacing[1], (bottom - top) * per_depth));
  }
};

template <class Real>
NIJIMI_INLINE Real mean(Real a, Real b) {
  return Real{0.5} * (a + b);
}

// Of a cell and the one a step behind, which is the value on the face between them.
template <class Real>
NIJIMI_INLINE Real mean_behind(const Real* field, Offset cell, Offset step) {
  return mean(field[cell], field[cell - step]);
}

}  // namespace nijimi::atmosphere
