#include "flood/sides.hpp"

namespace nijimi::flood {
namespace {

void set_ghosts(const Land& land, const Array<Sides::Face>& faces, const Array<double>& levels,
                double dt) {
  for_each_index(
      "nijimi::flood::sides", std::ssize(faces), KOKKOS_LAMBDA(Count n) {
        Sides::Face& face = faces(n);
        const int axis = axis_of(face.side);
        const double outward = direction_of(face.side);
        const Count beyond = face.cell + land.layout.step(face.side);
        const Water inside = land.at(face.cell, axis);
        Water ghost{inside.depth, land.ground[beyond], outward * std::abs(inside.along),
                    inside.across};
        if (n < static_cast<Count>(levels.size())) {
          // The level is the face's, so a surface that falls to it falls on, at most as the ground
          // does.
          const double fall = lesser(greater(inside.ground + inside.depth - levels(n), 0),
                                     (inside.ground - ghost.ground) / 2);
          ghost.depth = greater(levels(n) - fall - ghost.ground, 0);
          // Water comes in no faster than its own waves.
          ghost.along =
              outward * greater(outward * inside.along, -std::sqrt(gravity * ghost.depth));
        }
        land.water.depth[beyond] = ghost.depth;
        (axis == 0 ? land.water.u : land.water.v)[beyond] = ghost.along;
        (axis == 0 ? land.water.v : land.water.u)[beyond] = ghost.across;
        const double inflow =
            outward < 0 ? face_flow(ghost, inside).volume : -face_flow(inside, ghost).volume;
        face.traffic.add(inflow * face.length * dt);
      });
}

Traffic take_face_traffic(const Array<Sides::Face>& faces) {
  return reduce_indices<Traffic>(
      "nijimi::flood::side_traffic", std::ssize(faces), KOKKOS_LAMBDA(Count n, Traffic & total) {
        total.join(faces(n).traffic);
        faces(n).traffic = {};
      });
}

}  // namespace

Sides::Sides(const FloodCase& problem, const RiverMap& rivers, const Land& land)
    : case_(problem), wave_distance_(land.wave_distance) {
  const Grid& grid = problem.grid;
  std::vector<Face> faces;
  std::vector<Count> ghosts;
  std::vector<double> grounds;
  for (const auto kind : {FloodSide::Kind::level, FloodSide::Kind::open}) {
    for (int side = 0; side < 2 * grid.dimensions; ++side) {
      if (problem.sides[side].kind != kind) continue;
      levels_vary_ = levels_vary_ || problem.sides[side].value.varies_in_time;
      visit_cells(layer_at(grid.box(), side).clipped(land.layout.block), [&](const Cell& cell) {
        if (!is_land(problem, rivers, cell)) return;
        double ground = problem.ground(cell);
        const Cell inner = across(cell, side ^ 1);
        // Ground that falls towards a side goes on falling, so flow leaves at normal depth.
        if (grid.box().contains(inner) && is_land(problem, rivers, inner))
          ground -= std::max(problem.ground(inner) - ground, 0.0);
        if (kind == FloodSide::Kind::level) places_.push_back({cell, side, ground});
        faces.push_back({land.layout.offset(cell), side, grid.spacing(1 - axis_of(side)), {}});
        ghosts.push_back(land.layout.offset(across(cell, side)));
        grounds.push_back(ground);
      });
    }
  }
  put(grounds, ghosts, land.ground.values);
  faces_ = to_device("nijimi::flood::side_faces", faces);
  levels_ = Array<double>("nijimi::flood::side_levels", places_.size());
  sample_levels(0);
}

void Sides::sample_levels(double time) {
  std::vector<double> levels;
  pace_ = {};
  for (const Place& place : places_) {
    levels.push_back(case_.sides[place.side].value.at(
        case_.grid, place.cell, case_.grid.face_centre(place.cell, place.side), time));
    pace_.add(2 * std::sqrt(gravity * std::max(levels.back() - place.ground, 0.0)), 0,
              wave_distance_);
  }
  copy_to_device(levels_, levels);
}

void Sides::apply(const Land& land, double dt) const { set_ghosts(land, faces_, levels_, dt); }

Traffic Sides::take_traffic() { return take_face_traffic(faces_); }

}  // namespace nijimi::flood
