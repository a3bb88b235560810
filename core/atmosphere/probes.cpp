#include "atmosphere/probes.hpp"

namespace nijimi::atmosphere {

ProbeTerms probe_terms(const AtmosphereCase& problem, const Probe& probe) {
  const Grid& grid = problem.grid;
  const Point place = grid.in_cells(probe.at);
  const double z = probe.at[grid.vertical()];
  ProbeTerms terms{};
  double ground = 0;
  for (int corner = 0; corner < 4; ++corner) {
    std::array<int, 2> column{};
    double weight = 1;
    for (int axis = 0; axis < 2; ++axis) {
      const double from_centre = axis < grid.vertical() ? place[axis] - 0.5 : 0;
      const int index = static_cast<int>(std::floor(from_centre)) + (corner >> axis & 1);
      column[axis] = problem.source_along(axis, index);
      weight *= 1 - std::abs(from_centre - index);
    }
    const auto [i, j] = column;
    const double elevation = grid.elevation(i, j);
    ground += weight * elevation;
    const double level = z == 0 ? 0 : grid.level_at(elevation, z);
    const int below = static_cast<int>(std::clamp(level - 0.5, 0.0, problem.levels() - 2.0));
    const double low = grid.height(elevation, below + 0.5);
    const double part =
        z == 0 ? 0 : std::clamp((z - low) / (grid.height(elevation, below + 1.5) - low), 0.0, 1.0);
    terms[2 * std::size_t{1} * corner] = {{i, below, j}, weight * (1 - part)};
    terms[2 * corner + 1] = {{i, below + 1, j}, weight * part};
  }
  if (z != 0 && z < ground - 0.1 * grid.width(grid.vertical(), 0)) {
    throw InputError(probe.origin + ": " + probe.name + " is under the ground, which is at z = " +
                     brief(ground) + " m there; z = 0 puts it on the ground");
  }
  return terms;
}

}  // namespace nijimi::atmosphere
