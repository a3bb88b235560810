#include "flood/transects.hpp"

namespace nijimi::flood {

Transects::Transects(const Domain& domain, const Edges& edges, const Culverts& culverts)
    : domain_(domain) {
  const FloodCase& problem = domain.problem;
  for (const NamedLines& given : problem.transects) {
    Transect& transect = transects_.emplace_back(Transect{given.name});
    add_conduits(given.lines, culverts, transect);
    if (!add_faces(given.lines, transect) && transect.links.empty() && transect.culverts.empty()) {
      throw InputError(given.origin + ": " + given.name +
                       " crosses no land or river; a line takes the terrain's own coordinates");
    }
  }
  for (int levee = 0; levee < std::ssize(problem.levees); ++levee) {
    Transect& transect = transects_.emplace_back(Transect{problem.levees[levee].name});
    add_faces(problem.levees[levee].lines, transect);
    for (int n = 0; n < std::ssize(domain.rivers.banks); ++n) {
      const Bank& bank = domain.rivers.banks[n];
      if (bank.levee == levee) transect.banks.push_back({n, bank.is_left_of_levee ? -1.0 : 1.0});
    }
  }
  for (std::size_t n = 0; n < problem.edges.size(); ++n) {
    if (!problem.edges[n].name.empty())
      transects_.push_back({problem.edges[n].name, edges.faces(n)});
  }
}

// Returns whether any rank has one.
bool Transects::add_faces(const Lines& lines, Transect& transect) const {
  bool has_faces = false;
  for (const Line& line : lines) {
    for (const Crossing& crossing : crossings_of(line, domain_.problem.grid)) {
      const Face face =
          domain_.is_land(crossing.face.cell) ? crossing.face : crossing.face.reversed();
      if (!domain_.is_land(face.cell)) continue;
      has_faces = true;
      if (domain_.block().contains(face.cell))
        transect.faces.push_back({face, crossing.place.rightward(face.side) > 0 ? 1.0 : -1.0});
    }
  }
  return has_faces;
}

void Transects::add_conduits(const Lines& lines, const Culverts& culverts,
                             Transect& transect) const {
  const FloodCase& problem = domain_.problem;
  for (const Line& line : lines) {
    // What the line crosses from right to left flows across it from left to right.
    for (int reach = 0; reach < std::ssize(problem.reaches); ++reach) {
      for (const auto& [along, is_from_left] : problem.reaches[reach].path.crossings_by(line))
        transect.links.push_back({domain_.rivers.link_at(reach, along), is_from_left ? -1.0 : 1.0});
    }
    for (int n = 0; n < std::ssize(problem.culverts); ++n) {
      if (culverts.follows_river(n)) continue;
      const auto& ends = problem.culverts[n].ends;
      for (const auto& [along, is_from_left] : line.crossings_by(Line({ends[0], ends[1]})))
        transect.culverts.push_back({n, is_from_left ? 1.0 : -1.0});
    }
  }
}

Readings Transects::read(const SurfaceState& land, const Controls& controls,
                         const Conduits& conduits) const {
  std::vector<Face> faces;
  for (const Transect& transect : transects_) {
    for (const SignedFace& each : transect.faces) faces.push_back(each.face);
  }
  const std::vector<double> outflows = controls.outflows(land, faces, domain_.problem.order);
  std::vector<double> totals;
  const double* outflow = outflows.data();
  for (const Transect& transect : transects_) {
    double& total = totals.emplace_back();
    for (const auto& [face, sign] : transect.faces)
      total += sign * *outflow++ * domain_.problem.grid.spacing(1 - axis_of(face.side));
  }
  domain_.ranks().sum(totals);

  Readings readings;
  for (std::size_t n = 0; n < totals.size(); ++n) {
    const Transect& transect = transects_[n];
    for (const auto& [link, sign] : transect.links) totals[n] += sign * conduits.links[link];
    for (const auto& [culvert, sign] : transect.culverts)
      totals[n] += sign * conduits.culverts[culvert];
    for (const auto& [bank, sign] : transect.banks) totals[n] += sign * conduits.banks[bank];
    readings.add("DISCHARGE." + transect.name, totals[n]);
  }
  return readings;
}

}  // namespace nijimi::flood
