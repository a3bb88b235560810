#include "diffusion/cut/joint.hpp"

#include "diffusion/cut/apertures.hpp"

namespace nijimi::diffusion {
namespace {

// A surface that is more nearly parallel to a way than this counts as if it were not.
constexpr double least_slant = 0.1;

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

}  // namespace

Joint joint_between(const DiffusionCase& problem, const CellContents& lower,
                    const CellContents& upper, int axis) {
  return Joiner(problem, lower, upper, axis).join();
}

}  // namespace nijimi::diffusion
