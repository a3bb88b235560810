#pragma once

// The numbers of a Mesh, from a case's grid and ground.

#include "atmosphere/domain.hpp"

namespace nijimi::atmosphere {

// 0 where a ramp starts, and 1 where it ends.
inline double sine_ramp(double part) {
  const double sine = elementary::sin(std::numbers::pi / 2 * std::clamp(part, 0.0, 1.0));
  return sine * sine;
}

// From level −1 to the one above the lid.
template <class Real>
std::vector<Level<Real>> levels_of(const AtmosphereCase& problem) {
  const Grid& grid = problem.grid;
  const int count = problem.levels();
  const auto depth = [&](int level) { return grid.width(grid.vertical(), level); };
  const auto real = [](double value) { return static_cast<Real>(value); };
  const auto [from, rate] = problem.absorber;
  std::vector<Level<Real>> levels;
  for (int level = -1; level <= count; ++level) {
    const bool is_aloft = level > 0 && level < count;
    const double both = depth(level - 1) + depth(level);
    const double face = grid.height(0, level);
    levels.push_back(
        {real(1 / depth(level)), real(is_aloft ? 2 / both : 0), real(is_aloft ? 1 : 0),
         real(is_aloft    ? depth(level - 1) / both
              : level > 0 ? 1
                          : 0),
         real(1 - grid.height(0, level + 0.5) / grid.lid()), real(1 - face / grid.lid()),
         real(rate * sine_ramp((face - from) / (grid.lid() - from))), real(depth(level)),
         FaceWeights<Real>::with_room(std::min(level, count - level)),
         FaceWeights<Real>::with_room(std::min(level + 1, count - level))});
  }
  return levels;
}

inline GroundPlanes<double> ground_at(const AtmosphereCase& problem, int i, int j) {
  const auto jacobian_over = [&](double elevation) { return 1 - elevation / problem.grid.lid(); };
  const double jacobian = jacobian_over(problem.elevation(i, j));
  GroundPlanes<double> ground{jacobian, 1 / jacobian, {}, {}, {}, {}, 0, 0};
  for (int axis = 0; axis < 2; ++axis) {
    if (!problem.varies_along(axis)) continue;
    const auto h = [&](int n) { return problem.elevation(i + n * (1 - axis), j + n * axis); };
    const int index = axis == 0 ? i : j;
    const int count = problem.columns_along(axis);
    const double spacing = problem.spacing(axis);
    ground.tilt[axis] = (h(1) - h(-1)) / (2 * spacing * jacobian);
    for (const int face : {0, 1}) {
      ground.lift[2 * axis + face] =
          (h(face) - h(face - 1)) / (2 * spacing * jacobian_over(mean(h(face), h(face - 1))));
    }
    if (problem.grid.periodic[axis] || (index > 0 && index < count)) {
      ground.face_slope[axis] = (h(0) - h(-1)) / spacing;
      ground.face_reach[axis] = mean(jacobian, jacobian_over(h(-1))) / spacing;
    }
    if (!problem.sponge.is_along[axis]) continue;
    const int source = problem.source_along(axis, index);
    const double from_side = (std::min(source, count - 1 - source) + 0.5) * spacing;
    ground.sponge = std::max(ground.sponge,
                             problem.sponge.rate * sine_ramp(1 - from_side / problem.sponge.width));
  }
  if (problem.friction == Friction::rough) {
    const double root = von_karman / elementary::log(1 + jacobian * problem.grid.height(0, 0.5) /
                                                             problem.roughness);
    ground.drag = root * root;
  }
  return ground;
}

}  // namespace nijimi::atmosphere
