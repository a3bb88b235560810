#pragma once

// The value at a point, on the host.

#include <span>

#include "diffusion/physics/face_condition.hpp"

namespace nijimi::diffusion {

class PointProbe {
 public:
  virtual ~PointProbe() = default;

  // The cells that it reads, before they are wrapped round periodic sides.
  virtual Box cells() const = 0;

  // `u` holds those cells. Any that lie beyond a wall are ignored.
  virtual double value(std::span<const double> u, double time) const = 0;
};

// The volumes are the materials'. Refuses a point in a void.
std::unique_ptr<PointProbe> make_probe(const DiffusionCase& problem,
                                       std::span<const double> volumes, const Probe& probe);

// Among whole cells with no contact between them.
std::unique_ptr<PointProbe> make_regular_probe(const DiffusionCase& problem, const Point& at);

// What a cell meets at a point of a boundary on one of its sides.
FaceCondition condition_beside(const DiffusionCase& problem, const BoundaryCondition& boundary,
                               const Cell& cell, int side, const Point& at, double time);

}  // namespace nijimi::diffusion
