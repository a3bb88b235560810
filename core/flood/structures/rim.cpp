#include "flood/structures/rim.hpp"

namespace nijimi::flood {
namespace {

struct Claim {
  RimFace rim;
  std::size_t edge = 0;
};

// A line claims the faces within two cells of it that look across it the way that most of them do.
double claim_along(const Domain& domain, const Line& line, std::size_t edge,
                   std::vector<Claim>& claims) {
  const Grid& grid = domain.problem.grid;
  const double reach = 2.001 * std::max(grid.spacing(0), grid.spacing(1));
  std::array<Extremes, 2> bounds;
  for (const Point& point : line.points()) {
    for (int axis = 0; axis < 2; ++axis)
      bounds[axis].join({point[axis] - reach, point[axis] + reach});
  }
  std::vector<std::pair<Claim*, double>> near;
  std::array<double, 2> votes{};  // in whole numbers, whose sum does not depend on the ranks
  for (Claim& claim : claims) {
    const auto [cell, side] = claim.rim.face;
    const Point centre = grid.face_centre(cell, side);
    if (centre[0] < bounds[0].min || centre[0] > bounds[0].max || centre[1] < bounds[1].min ||
        centre[1] > bounds[1].max)
      continue;
    const double along = line.project(centre);
    // A line shorter than a face may lie beside its centre.
    const double margin = std::max(grid.spacing(1 - axis_of(side)) - line.length(), 0.0) / 2;
    if (along < -margin || along > line.length() + margin) continue;
    const PathPoint place = line.at(along);
    const double rightward = place.rightward(side);
    const double distance = distance_in_plan(centre, place.at);
    if (distance > reach || std::abs(rightward) < 0.05) continue;
    near.emplace_back(&claim, rightward);
    votes[rightward > 0 ? 0 : 1] +=
        std::ceil(1000 * std::abs(rightward) * (1.01 - distance / reach));
  }
  domain.ranks().sum(votes);
  const double sign = votes[0] >= votes[1] ? 1 : -1;
  for (const auto& [claim, rightward] : near) {
    if (sign * rightward > 0) *claim = {{claim->rim.face, sign * rightward, sign}, edge};
  }
  return votes[0] + votes[1];
}

}  // namespace

std::vector<std::vector<RimFace>> divide_rim(const Domain& domain) {
  const Grid& grid = domain.problem.grid;
  const std::vector<Edge>& edges = domain.problem.edges;
  std::vector<std::vector<RimFace>> stretches(edges.size());
  if (edges.size() == 1 && edges[0].kind == Edge::Kind::wall) return stretches;

  std::vector<Claim> claims;
  domain.cells.visit_rim([&](const Cell& cell, int side) {
    // A cell that ends both ways is taken for a step of a diagonal rim.
    const int turn = 2 * (1 - axis_of(side));
    const bool is_corner = grid.dimensions == 2 && !(domain.cells.counts(across(cell, turn)) &&
                                                     domain.cells.counts(across(cell, turn + 1)));
    claims.push_back({{{cell, side}, is_corner ? std::sqrt(0.5) : 1}});
  });
  for (std::size_t n = 1; n < edges.size(); ++n) {
    const Edge& edge = edges[n];
    double found = 0;
    for (const Line& line : edge.lines) found += claim_along(domain, line, n, claims);
    if (edge.side != no_side) {
      for (Claim& claim : claims) {
        const auto [cell, side] = claim.rim.face;
        if (side != edge.side || grid.box().contains(across(cell, side))) continue;
        claim = {{claim.rim.face}, n};
        found = 1;
      }
      found = domain.ranks().max(found);
    }
    if (found > 0 || (edge.kind == Edge::Kind::wall && edge.lines.empty())) continue;
    throw InputError(
        edge.origin +
        (edge.lines.empty()
             ? ": the side has no cell with data; rim = \"open\" opens wherever the data ends"
             : ": the line is nowhere within two cells of where the data ends"));
  }
  for (const Claim& claim : claims) {
    if (!domain.rivers.pool_in(claim.rim.face.cell)) stretches[claim.edge].push_back(claim.rim);
  }
  return stretches;
}

}  // namespace nijimi::flood
