#include <fmt/format.h>

#include "atmosphere/reader/parts.hpp"

namespace nijimi::atmosphere {
namespace {

constexpr double default_absorber_rate = 0.2;

double read_rate(const Entry& entry, double otherwise) {
  if (entry && entry.not_negative() > 10)
    entry.refuse("is per second; for a damping time, give one over it");
  return entry ? entry.number() : otherwise;
}

void read_ground(const Entry& entry, AtmosphereCase& problem) {
  if (entry.is_table()) {
    entry.allow_only({"roughness"});
    problem.friction = Friction::rough;
    problem.roughness = entry["roughness"].positive();
    if (problem.roughness > problem.grid.height(0, 0.5))
      entry["roughness"].refuse("must be under half the lowest level's depth");
  } else if (entry && entry.choice({"slip", "no-slip"}) == "no-slip") {
    problem.friction = Friction::no_slip;
    if (problem.viscosity == 0)
      entry.refuse("needs a number for air.viscosity; otherwise give { roughness = ... }");
  }
}

void read_sponge(const Entry& entry, AtmosphereCase& problem) {
  entry.allow_only({"width", "rate"});
  auto& sponge = problem.sponge;
  sponge.width = entry["width"].positive();
  constexpr double default_speed = 100;  // gravity waves take three of its times to cross it
  sponge.rate = read_rate(entry["rate"], default_speed / sponge.width);
  if (sponge.width < problem.spacing(0) && problem.varies_along(0))
    entry["width"].refuse("is less than a cell; give it in metres");
  for (int axis = 0; axis < problem.grid.vertical(); ++axis)
    sponge.is_along[axis] =
        problem.varies_along(axis) && 2 * sponge.width < problem.grid.size[axis];
  if (!sponge.is_along[0] && !sponge.is_along[1])
    entry["width"].refuse("would fill the grid; it must be under half its length");
}

void read_absorber(const Entry& entry, AtmosphereCase& problem) {
  entry.allow_only({"from", "rate"});
  const Grid& grid = problem.grid;
  const double from = entry["from"].positive();
  problem.absorber = {from, read_rate(entry["rate"], default_absorber_rate)};
  const double highest_face = grid.height(0, problem.levels() - 1);
  if (from >= highest_face)
    entry["from"].refuse("must be below the top level, which starts at " + brief(highest_face) +
                         " m");
  const double summit = grid.elevations ? std::ranges::max(*grid.elevations) : 0;
  if (summit >= from)
    entry["from"].refuse("the terrain reaches the absorber: its summit is at " + brief(summit) +
                         " m");
}

}  // namespace

void read_sides(const Entry& boundary, AtmosphereCase& problem) {
  const int count = 2 * problem.grid.vertical();
  std::vector<std::string> keys(side_names.begin(), side_names.begin() + count);
  keys.insert(keys.end(), {"ground", "sponge", "absorber"});
  boundary.allow_only(keys);
  for (int side = 0; side < count; ++side) {
    const Entry entry = boundary[keys[side]];
    const std::string kind = entry ? entry.choice({"periodic", "wall", "open"}) : "periodic";
    problem.sides[side] = kind == "wall"   ? SideKind::wall
                          : kind == "open" ? SideKind::open
                                           : SideKind::periodic;
  }
  for (int side = 0; side < count; ++side) {
    const bool is_periodic = problem.sides[side] == SideKind::periodic;
    problem.grid.periodic[axis_of(side)] = is_periodic;
    if (!is_periodic && problem.sides[side ^ 1] == SideKind::periodic) {
      boundary[keys[side]].refuse(fmt::format(
          "the side opposite is periodic, which takes both; give {} as \"wall\" or \"open\"",
          keys[side ^ 1]));
    }
  }
}

void read_layers(const Entry& boundary, AtmosphereCase& problem) {
  read_ground(boundary["ground"], problem);
  if (boundary["sponge"]) read_sponge(boundary["sponge"], problem);
  if (boundary["absorber"]) read_absorber(boundary["absorber"], problem);
}

}  // namespace nijimi::atmosphere
