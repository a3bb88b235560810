#include "diffusion/cut/ways.hpp"

namespace nijimi::diffusion {
namespace {

// A surface that is more nearly parallel to a way than this counts as if it were not.
constexpr double least_slant = 0.1;

// Of one leg, measured across its surfaces. The way's ends stand for those of the first and last.
struct Thickness {
  double length;
  Point normal;
};

Thickness thickness_of(const Legs& legs, std::size_t n, const Point& start, const Point& end) {
  const bool is_last = n + 1 == legs.size();
  const Point in = n > 0 ? legs[n].normal : legs[n + 1].normal;
  const Point out = is_last ? in : legs[n + 1].normal;
  const Point normal = 0.5 * (in + out);
  return {dot((is_last ? end : legs[n].to) - (n > 0 ? legs[n].from : start), normal),
          direction(normal)};
}

double resistance_of(double length, double conductivity) {
  return conductivity > 0 ? length / conductivity : INFINITY;
}

// Where one material of a cell meets one of its neighbour's, or a wall, on the face between them.
struct Aperture {
  double area = 0;
  Point moment{};
  Point centroid() const { return 1 / area * moment; }
};
using Apertures = std::map<std::pair<int, int>, Aperture>;

std::vector<double> cuts_of(const CellContents& own, const CellContents* other, int axis) {
  std::vector<double> cuts = own.cuts[axis];
  if (other != nullptr) cuts.insert(cuts.end(), other->cuts[axis].begin(), other->cuts[axis].end());
  return cuts;
}

double plane_of(const Bounds& bounds, int side) {
  return (side % 2 == 0 ? bounds.lo : bounds.hi)[axis_of(side)];
}

Apertures apertures_of(const DiffusionCase& problem, const CellContents& own,
                       const CellContents* other, int side) {
  const int axis = axis_of(side);
  const auto [inner, outer] = axes_across(axis);
  const double plane = plane_of(own.inner, side);
  const Bounds face = own.inner.with_range(axis, plane, plane);
  const Layers wall(problem, problem.material_count());
  const Layers& beyond = other != nullptr ? other->layers : wall;
  const double far_plane = other != nullptr ? plane_of(other->inner, side ^ 1) : plane;

  Apertures apertures;
  double total = 0;
  for (const LineSample& c :
       samples_between(face.lo[outer], face.hi[outer], cuts_of(own, other, outer))) {
    const Bounds line = face.with_range(outer, c.at, c.at);
    for (const Leg& near : own.layers.trace(line.lo, line.hi)) {
      for (const Leg& far : beyond.trace(with_coordinate(near.from, axis, far_plane),
                                         with_coordinate(near.to, axis, far_plane))) {
        const double length = problem.grid.dimensions > 1 ? far.to[inner] - far.from[inner] : 1;
        const double area =
            c.weight * length * (axis == 0 ? 1 : problem.grid.girth(far.from[0], far.to[0]));
        if (!(area > 0)) continue;
        Aperture& aperture = apertures[{near.material, far.material}];
        aperture.area += area;
        aperture.moment = aperture.moment + area * with_coordinate(0.5 * (far.from + far.to), axis,
                                                                   plane_of(own.bounds, side));
        total += area;
      }
    }
  }
  const double scale = problem.grid.area(own.cell, side) / total;
  for (auto& [materials, aperture] : apertures)
    aperture = {scale * aperture.area, scale * aperture.moment};
  std::erase_if(apertures, [](const auto& entry) { return entry.second.area == 0; });
  return apertures;
}

// Finds the joint between two solved cells.
class Joiner {
 public:
  Joiner(const DiffusionCase& problem, const CellContents& lower, const CellContents& upper,
         int axis)
      : case_(problem),
        lower_(lower),
        upper_(upper),
        axis_(axis),
        along_(unit_along(axis)),
        shift_((lower.bounds.hi[axis] - upper.bounds.lo[axis]) * along_),
        step_(upper.node + shift_ - lower.node) {}

  Joint join() const {
    const Apertures apertures = apertures_of(case_, lower_, &upper_, 2 * axis_ + 1);
    double open_area = 0;
    double conducting = 0;  // conductivity × area
    for (const auto& [materials, aperture] : apertures) {
      if (!case_.is_solid(materials.first) || !case_.is_solid(materials.second)) continue;
      open_area += aperture.area;
      conducting += aperture.area * harmonic_mean(lower_.conductivity(materials.first, along_),
                                                  upper_.conductivity(materials.second, along_));
    }
    if (conducting == 0) return {};
    Joint joint =
        lower_.is_aligned && upper_.is_aligned ? in_parallel() : obliquely(open_area, conducting);
    joint.open_area = open_area;
    joint.conductance /= case_.grid.cell_volume();
    joint.link.area /= case_.grid.cell_volume();
    return joint.conductance > 0 ? joint : Joint{};
  }

 private:
  // One straight way, of a square metre.
  struct Strand {
    Link link;
    double resistance = INFINITY;
    std::vector<Mark> marks;

    Joint with(double conductance) const {
      Joint joint{link, conductance, 0, marks};
      joint.link.area = conductance * resistance;
      return joint;
    }
  };

  // The end is in the upper cell's own coordinates, which differ across a periodic side.
  Legs legs_between(const Point& start, const Point& end) const {
    const Point step = end + shift_ - start;
    const Point on_face = start + (lower_.bounds.hi[axis_] - start[axis_]) / step[axis_] * step;
    Legs legs = lower_.layers.trace(start, with_coordinate(on_face, axis_, lower_.inner.hi[axis_]));
    legs.back().to = on_face;
    const std::size_t first = legs.size();
    for (Leg leg :
         upper_.layers.trace(with_coordinate(on_face, axis_, upper_.inner.lo[axis_]), end))
      legs.push_back({leg.material, leg.from + shift_, leg.to + shift_, leg.normal});
    legs[first].from = on_face;
    legs[first].normal = along_;
    if (legs[first].material == legs[first - 1].material) {
      legs[first - 1].to = legs[first].to;
      legs.erase(legs.begin() + static_cast<Count>(first));
    }
    remove_shortcuts(legs);
    return legs;
  }

  double conductivity_of(const Leg& leg) const {
    const bool is_lower = leg.from[axis_] + leg.to[axis_] < 2 * lower_.bounds.hi[axis_];
    return case_.is_solid(leg.material)
               ? (is_lower ? lower_ : upper_).conductivity(leg.material, along_)
               : 0;
  }

  // The lengths along the axis that give each leg its resistance across its surfaces. The best
  // conductor takes what is left of the distance, which may be less than nothing.
  std::vector<double> lengths_of(const Legs& legs, double distance) const {
    std::vector<double> lengths;
    std::size_t best = 0;
    for (std::size_t n = 0; n < legs.size(); ++n) {
      const Thickness thickness = thickness_of(legs, n, lower_.node, upper_.node + shift_);
      lengths.push_back(thickness.length / std::max(thickness.normal[axis_], least_slant));
      distance -= lengths[n];
      if (conductivity_of(legs[n]) > conductivity_of(legs[best])) best = n;
    }
    lengths[best] += distance;
    return lengths;
  }

  // How the surfaces that a strand crosses bend between there and the face.
  struct Bend {
    Point face;
    double curvature = 0;
    double turn = 1;  // the part of their normal along the axis, over that part at the face
  };

  // Heat spreads as it leaves a curved surface. This is the flow per area at a point on the way,
  // over that through the face.
  double spreading(const Legs& legs, const Bend& bend, const Point& point) const {
    const Point& face = bend.face;
    return std::clamp(1 + bend.curvature * dot(face - point, legs[1].normal), 0.5, 2.0) *
           bend.turn * case_.grid.girth(face[0], face[0]) / case_.grid.girth(point[0], point[0]);
  }

  Strand strand_of(Legs legs, double distance, double extra_resistance, const Bend& bend) const {
    const Point& face = bend.face;
    const bool has_surfaces = legs.size() > 1;
    if (!has_surfaces) {
      legs = {{legs[0].material, legs[0].from, face, {}},
              {legs[0].material, face, legs[0].to, along_}};
    }
    std::vector<double> lengths = lengths_of(legs, distance);
    for (std::size_t n = 0; n < legs.size() && has_surfaces; ++n) {
      const Point start = n == 0 ? lower_.node : legs[n].from;
      const Point end = n + 1 == legs.size() ? upper_.node + shift_ : legs[n].to;
      const Point middle = 0.5 * (start + end);
      const bool is_level = axis_ > 0 && legs[1].normal == along_;
      if (!is_level) lengths[n] *= spreading(legs, bend, middle);
    }

    Strand strand{{0, 0, 0, extra_resistance}, extra_resistance, {}};
    Link& link = strand.link;
    double best = 0;
    for (std::size_t n = 0; n < legs.size(); ++n) {
      const int material = legs[n].material;
      const double k = conductivity_of(legs[n]);
      if (k == 0) return {};
      best = std::max(best, k);
      if (n > 0 && has_surfaces) {
        const double contact = case_.contact_resistance(legs[n - 1].material, material) *
                               spreading(legs, bend, legs[n].from) /
                               std::max(legs[n].normal[axis_], least_slant);
        const bool is_square = legs[n].normal[axis_] > 0.5;
        strand.marks.push_back({legs[n - 1].material, legs[n].from, strand.resistance, is_square});
        strand.marks.push_back({material, legs[n].from, strand.resistance += contact, is_square});
        link.resistance += contact;
      }
      strand.resistance += lengths[n] / k;
      if (n == 0 && material == lower_.host) {
        link.lower_length = lengths[n];
      } else if (n + 1 == legs.size() && material == upper_.host) {
        link.upper_length = lengths[n];
      } else if (link.layer_length == 0 && lengths[n] > 0 &&
                 !case_.materials[material].conductivity_table.empty()) {
        link.layer = material;
        link.layer_length = lengths[n];
      } else {
        link.resistance += lengths[n] / k;
      }
    }
    strand.resistance = std::max(strand.resistance, distance / best / 2);
    for (Mark& mark : strand.marks) {
      const double part = mark.part / strand.resistance;
      mark.part = std::clamp(part, 0.0, 1.0);
      mark.is_sure =
          mark.is_sure && (mark.part == part || (lower_.is_aligned && upper_.is_aligned));
    }
    return make_positive(strand, distance) ? strand : Strand{};
  }

  // Gives both hosts some length, and keeps the sum of the resistances.
  bool make_positive(Strand& strand, double distance) const {
    Link& link = strand.link;
    link.lower_length = std::max(link.lower_length, 1e-4 * distance);
    link.upper_length = std::max(link.upper_length, 1e-4 * distance);
    link.resistance = std::max(link.resistance, 0.0);
    const double layer = link.layer_length > 0 ? case_.materials[link.layer].conductivity[0] : 1;
    const double scale =
        strand.resistance /
        (resistance_of(link.lower_length, lower_.conductivity(lower_.host, along_)) +
         resistance_of(link.upper_length, upper_.conductivity(upper_.host, along_)) +
         link.resistance + link.layer_length / layer);
    for (double* part :
         {&link.lower_length, &link.upper_length, &link.resistance, &link.layer_length})
      *part *= scale;
    return scale > 0;
  }

  Bend bend_of(const Leg& leg, const Point& face) const {
    const bool is_lower = leg.from[axis_] < lower_.bounds.hi[axis_];
    const Layers& layers = (is_lower ? lower_ : upper_).layers;
    const Point shift = is_lower ? Point{} : shift_;
    double reach = INFINITY;
    for (int axis = 0; axis < case_.grid.dimensions; ++axis)
      reach = std::min(reach, lower_.bounds.width(axis) / 4);
    const Point foot = face - dot(face - leg.from, leg.normal) * leg.normal;
    const Point beneath_face = layers.normal_near(foot - shift, leg.normal, reach);
    return {face, layers.curvature(leg.from - shift, leg.normal, reach),
            std::max(leg.normal[axis_], least_slant) / std::max(beneath_face[axis_], least_slant)};
  }

  // Nodes leave their centres beside a surface that holds u nearly level along it. Then what counts
  // is how much deeper one lies than the other.
  double oblique_distance() const {
    if (lower_.is_node_central && upper_.is_node_central) return step_[axis_];
    Point outwards{};
    double area = 0;
    for (const CellContents* cell : {&lower_, &upper_}) {
      for (const Skin& skin : cell->skins) {
        outwards = outwards + skin.area * skin.normal;
        area += skin.area;
      }
    }
    if (norm(outwards) <= 0.8 * area || outwards[axis_] == 0) return step_[axis_];
    const double between_centres = case_.grid.distance(lower_.cell, 2 * axis_ + 1);
    return std::clamp(dot(outwards, step_) / outwards[axis_], between_centres / 4,
                      2 * between_centres);
  }

  // Between the anchors. With no surface in the way, heat passes along the layers, and the
  // materials on the face conduct side by side. Otherwise it passes across them.
  Joint obliquely(double open_area, double conducting) const {
    const double distance = oblique_distance();
    const Legs legs = legs_between(lower_.anchor, upper_.anchor);
    const Point face = with_coordinate(lower_.bounds.centre(), axis_, lower_.bounds.hi[axis_]);
    const Strand strand =
        strand_of(legs, distance, 0, legs.size() > 1 ? bend_of(legs[1], face) : Bend{face});
    return strand.with(legs.size() > 1 ? open_area / strand.resistance : conducting / distance);
  }

  // Surfaces that lie across the axes divide the face into rectangles, each with its own strand.
  Joint in_parallel() const {
    const auto [inner, outer] = axes_across(axis_);
    const auto stretches = [&](int axis) {
      auto samples = samples_between(lower_.inner.lo[axis], lower_.inner.hi[axis],
                                     cuts_of(lower_, &upper_, axis));
      std::erase_if(samples,
                    [](const LineSample& each) { return 2 * each.at > each.from + each.to; });
      return samples;
    };
    Strand main;
    double most = 0;
    double conductance = 0;
    double total_area = 0;
    for (const LineSample& c : stretches(outer)) {
      for (const LineSample& b : stretches(inner)) {
        const Bounds tube =
            lower_.inner.with_range(inner, b.from, b.to).with_range(outer, c.from, c.to);
        const double area =
            b.weight * c.weight * (axis_ == 0 ? 1 : case_.grid.girth(tube.lo[0], tube.hi[0]));
        Strand strand = strand_through(tube.centre());
        const double own = area / strand.resistance;
        total_area += area;
        conductance += own;
        if (own > most) std::tie(most, main) = std::pair{own, std::move(strand)};
      }
    }
    return main.with(conductance * case_.grid.area(lower_.cell, 2 * axis_ + 1) / total_area);
  }

  Strand strand_through(const Point& point) const {
    const auto end_in = [&](const CellContents& cell) {
      const Point level_with_anchor = with_coordinate(point, axis_, cell.anchor[axis_]);
      return cell.layers.material_at(level_with_anchor) == cell.host
                 ? level_with_anchor
                 : with_coordinate(point, axis_, cell.node[axis_]);
    };
    const Point start = end_in(lower_);
    const Point end = end_in(upper_);
    Legs legs = legs_between(start, end);
    // A solid that stops short of a node's level is taken to reach it.
    const double face = lower_.bounds.hi[axis_];
    if (!case_.is_solid(legs.front().material) && legs.front().to[axis_] < face)
      legs.erase(legs.begin());
    if (!case_.is_solid(legs.back().material) && legs.back().from[axis_] > face) legs.pop_back();
    // A barrier between the strand and just one of the nodes is crossed on the way.
    const double below = barrier_between(lower_, start);
    const double above = barrier_between(upper_, end);
    const double extra = below == above ? 0 : std::abs(below - above);
    return std::isinf(extra) ? Strand{}
                             : strand_of(std::move(legs), step_[axis_], extra,
                                         {with_coordinate(point, axis_, face)});
  }

  // The contacts and layers between a cell's anchor and a point.
  double barrier_between(const CellContents& cell, const Point& point) const {
    Legs legs = cell.layers.trace(cell.anchor, point);
    remove_shortcuts(legs);
    double resistance = 0;
    for (std::size_t n = 1; n < legs.size(); ++n) {
      resistance += case_.contact_resistance(legs[n - 1].material, legs[n].material);
      if (n + 1 == legs.size()) break;
      const Thickness thickness = thickness_of(legs, n, cell.anchor, point);
      resistance +=
          resistance_of(thickness.length, cell.conductivity(legs[n].material, thickness.normal));
    }
    return resistance;
  }

  const DiffusionCase& case_;
  const CellContents& lower_;
  const CellContents& upper_;
  int axis_;
  Point along_, shift_, step_;
};

// From a cell's node to a point in another of its pieces, across the layers between them.
struct Descent {
  double host_length = 0;
  double resistance = 0;  // of the whole way
  Point normal{};         // of the last surface; 0 if there is none
  std::vector<Mark> marks;

  Descent(const DiffusionCase& problem, const CellContents& cell, const Point& end) {
    Legs legs = cell.layers.trace(cell.anchor, end);
    remove_shortcuts(legs);
    // An end on a skin may lie just beyond it.
    if (legs.size() > 1 && !problem.is_solid(legs.back().material)) legs.pop_back();
    for (std::size_t n = 0; n < legs.size() && legs.size() > 1; ++n) {
      const Thickness thickness = thickness_of(legs, n, cell.node, end);
      if (n == 0) host_length = thickness.length;
      if (n > 0) {
        marks.push_back({legs[n - 1].material, legs[n].from, resistance});
        resistance += problem.contact_resistance(legs[n - 1].material, legs[n].material);
        marks.push_back({legs[n].material, legs[n].from, resistance});
      }
      resistance += resistance_of(thickness.length,
                                  problem.is_solid(legs[n].material)
                                      ? cell.conductivity(legs[n].material, thickness.normal)
                                      : 0);
      normal = thickness.normal;
    }
  }
};

Outlet outlet_to(const DiffusionCase& problem, const CellContents& cell, const Skin& skin) {
  const int axis = axis_of(skin.side);
  double solid = 0;
  for (const Piece& piece : cell.pieces)
    solid += problem.is_solid(piece.material) ? piece.volume : 0;
  // The centroid of a hollow shape may lie on its surface, or beyond.
  const double width = cell.bounds.width(axis);
  const double least = std::max(std::min(solid / skin.area, width) / 8, 1e-7 * width);
  const double host = cell.conductivity(cell.host, unit_along(axis));

  const double depth = cell.is_node_central ? skin.depth : std::max(skin.depth, least);
  Outlet outlet{skin, std::max(depth, least), 0,
                resistance_of(depth, cell.conductivity(skin.material, skin.normal))};
  double host_length = depth;
  if (skin.material != cell.host) {
    Descent descent(problem, cell, cell.inner.nearest_to(skin.sample));
    const bool is_across = dot(descent.normal, skin.normal) > 0.7;
    host_length = is_across ? descent.host_length : 0;
    if (is_across) outlet.marks = std::move(descent.marks);
    outlet.total =
        is_across ? std::max(descent.resistance, host > 0 ? std::min(depth, least) / host : 0)
                  : resistance_of(outlet.length, cell.conductivity(skin.material, skin.normal));
  }
  outlet.total += problem.contact_resistance(skin.material, skin.patch - side_count);
  if (host == 0 || std::isinf(outlet.total)) {
    outlet.length = INFINITY;
    outlet.total = INFINITY;
    outlet.marks.clear();
    return outlet;
  }
  for (Mark& mark : outlet.marks) mark.part = outlet.total - mark.part;

  // More of the host stands for the other resistances, unless its table would then distort them.
  // A node beyond the skin has a resistance below 0.
  const bool has_table = !problem.materials[cell.host].conductivity_table.empty() &&
                         problem.boundary_of(skin.patch)->emissivity == 0;
  outlet.length =
      std::max(has_table ? std::min(host_length, outlet.total * host) : outlet.total * host,
               std::min(least, 1e-4 * width));
  outlet.resistance = outlet.total - outlet.length / host;
  if (std::abs(outlet.resistance) < 1e-12 * outlet.total) outlet.resistance = 0;
  if (problem.boundary_of(skin.patch)->is_dirichlet)
    outlet.resistance = std::max(outlet.resistance, 0.0);
  return outlet;
}

// A piece that a gap parts from its cell's host belongs to a neighbour that it reaches.
Lean lean_across_gap(const Mosaic& mosaic, const Cell& place, const CellContents& cell,
                     const Piece& piece) {
  for (int side = 0; side < side_count; ++side) {
    const int axis = axis_of(side);
    const bool is_towards = (piece.anchor[axis] - cell.anchor[axis]) * direction_of(side) > 0;
    const bool reaches = std::abs(plane_of(piece.bounds, side) - plane_of(cell.inner, side)) <
                         1e-6 * cell.bounds.width(axis);
    const auto other = is_towards && reaches ? mosaic.contents(across(place, side)) : nullptr;
    if (other && other->host == piece.material) return {1, side};
  }
  return {};
}

Lean lean_of(const DiffusionCase& problem, const Mosaic& mosaic, const Cell& place,
             const CellWays& ways, const Piece& piece) {
  const CellContents& cell = *ways.contents;
  if (piece.material == cell.host || !problem.is_solid(piece.material)) return {};
  const Descent descent(problem, cell, piece.anchor);
  if (!std::isfinite(descent.resistance)) return lean_across_gap(mosaic, place, cell, piece);
  const Point& n = descent.normal;
  for (int outlet = 0; outlet < std::ssize(ways.outlets); ++outlet) {
    const Outlet& way = ways.outlets[outlet];
    if (!way.marks.empty() && dot(way.skin.normal, n) > 0.7)
      return {std::max(way.total - descent.resistance, 0.0), way.skin.side, outlet};
  }
  const int side = side_towards(
      {n[0] * cell.bounds.width(0), n[1] * cell.bounds.width(1), n[2] * cell.bounds.width(2)});
  const Joint& joint = ways.joints[side];
  if (joint.conductance == 0 || descent.resistance <= 0) return {};
  const double whole = std::abs(n[axis_of(side)]) * joint.open_area /
                       (joint.conductance * problem.grid.cell_volume());
  return {std::min(descent.resistance / whole, 1.0), side};
}

}  // namespace

CellWays::CellWays(const DiffusionCase& problem, const Mosaic& mosaic, const Cell& cell)
    : contents(mosaic.contents(cell)) {
  const CellContents& own = *contents;
  if (!own.is_solved()) return;
  const auto add_outlet = [&](const Skin& skin, bool is_whole_face) {
    if (problem.boundary_of(skin.patch)->is_insulated()) return;
    outlets.push_back(outlet_to(problem, own, skin));
    outlets.back().is_whole_face = is_whole_face;
  };
  for (const Skin& skin : own.skins) add_outlet(skin, false);

  for (int side = 0; side < 2 * problem.grid.dimensions; ++side) {
    const int axis = axis_of(side);
    const auto other = mosaic.contents(across(cell, side));
    if (other && other->is_solved()) {
      joints[side] = side % 2 == 0 ? Joiner(problem, *other, own, axis).join()
                                   : Joiner(problem, own, *other, axis).join();
    }
    const auto is_solid = [&](const Piece& piece) { return problem.is_solid(piece.material); };
    if (other && std::ranges::all_of(other->pieces, is_solid)) continue;
    const Apertures apertures = apertures_of(problem, own, other.get(), side);
    for (const auto& [materials, aperture] : apertures) {
      const auto [near, far] = materials;
      // A surface that crosses the face leaves a sliver between the two cells' margins.
      const bool is_sliver = other && aperture.area < 1e-5 * problem.grid.area(own.cell, side);
      if (!problem.is_solid(near) || problem.is_solid(far) || is_sliver) continue;
      const Point out = direction_of(side) * unit_along(axis);
      add_outlet(
          {near, patch_at(side, far, problem.material_count()), side, aperture.area,
           aperture.centroid(), aperture.centroid(), out, dot(aperture.centroid() - own.node, out)},
          apertures.size() == 1);
    }
  }
  for (const Piece& piece : own.pieces)
    leans.push_back(lean_of(problem, mosaic, cell, *this, piece));
}

}  // namespace nijimi::diffusion
