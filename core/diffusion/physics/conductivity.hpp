#pragma once

// Conductivity that depends on u. Between two values, heat flows by the integral of the
// conductivity from one to the other (Kirchhoff's potential). That is exact in one dimension
// however steep the table is, and lets a front move into zero conductivity.

#include "diffusion/physics/property.hpp"
#include "grid/face_shape.hpp"

namespace nijimi::diffusion {

// The conductivity of one cell along one axis.
using Conductor = Property;

// Two half cells in series (Patankar, 1980).
constexpr double harmonic_mean(double a, double b) {
  return a == b ? a : 2 * (std::min(a, b) * (std::max(a, b) / (a + b)));
}

// The value on the face between two unlike cells: what reaches it from one passes on to the other.
NIJIMI_ROUTINE double interface_value(const Conductor& a, double ua, const Conductor& b, double ub,
                                      FaceShape shape) {
  const auto excess = [&](double face) {
    return ValueAndSlope{
        shape.per_near_width * a.integral(ua, face) + shape.per_far_width * b.integral(ub, face),
        shape.per_near_width * a.at(face) + shape.per_far_width * b.at(face)};
  };
  return find_root(excess, lesser(ua, ub), greater(ua, ub), (ua + ub) / 2);
}

// The conductance of the way from one centre to the next, given each cell's conductivity.
constexpr double in_series(double near, double far, const FaceShape& shape) {
  return shape.area * harmonic_mean(near * shape.per_near_width, far * shape.per_far_width);
}

// The same for two unlike cells, which may have tables.
NIJIMI_ROUTINE double in_series(const Conductor& a, double ua, const Conductor& b, double ub,
                                FaceShape shape) {
  if ((!a.has_table() && !b.has_table()) || a.largest == 0 || b.largest == 0)
    return in_series(a.largest, b.largest, shape);
  const double face = interface_value(a, ua, b, ub, shape);
  return in_series(greater(a.mean(ua, face), 0), greater(b.mean(ub, face), 0), shape);
}

}  // namespace nijimi::diffusion
