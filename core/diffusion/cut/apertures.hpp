#pragma once

#include <map>

#include "diffusion/cut/cell_contents.hpp"

namespace nijimi::diffusion {

// Where one material of a cell meets one of its neighbour's, or a wall, on the face between them.
struct Aperture {
  double area = 0;
  Point moment{};
  Point centroid() const { return 1 / area * moment; }
};
using Apertures = std::map<std::pair<int, int>, Aperture>;

// `other` is null at a wall.
Apertures apertures_of(const DiffusionCase& problem, const CellContents& own,
                       const CellContents* other, int side);

std::vector<double> cuts_of(const CellContents& own, const CellContents* other, int axis);

inline double plane_of(const Bounds& bounds, int side) {
  return (side % 2 == 0 ? bounds.lo : bounds.hi)[axis_of(side)];
}

}  // namespace nijimi::diffusion
