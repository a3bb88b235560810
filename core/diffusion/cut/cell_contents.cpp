// Volumes and areas come from lines through the cell. Where the surfaces cross its edges, what a
// line meets changes form, so Gauss's rule between those places is exact for planes, however thin a
// layer is (after Saye, 2015). A box with more in it than gentle surfaces is halved first.

#include "diffusion/cut/cell_contents.hpp"

#include <deque>

#include "case/time_course.hpp"
#include "diffusion/physics/face_condition.hpp"

namespace nijimi::diffusion {
namespace {

bool is_along_an_axis(const Point& normal) {
  return std::abs(normal[axis_of(side_towards(normal))]) > 1 - 1e-12;
}

// What the edges of a box show of the surfaces in it.
struct Outline {
  std::array<std::vector<double>, 3> cuts;
  std::vector<Point> places, normals;  // where surfaces cross the edges
  bool may_hide_something = false;
  std::vector<const shape::Shape*> wires;
  Point radius{Bounds::endless, Bounds::endless, Bounds::endless};

  Outline(const Layers& layers, const Bounds& box, int dimensions) {
    for (const int material : layers.partial()) {
      const shape::Shape& shape = layers.shape_of(material);
      if (shape.is_wire_in(box)) {
        wires.push_back(&shape);
        for (int axis = 0; axis < dimensions; ++axis) shape.add_close_cuts(box, axis, cuts[axis]);
        continue;
      }
      const std::size_t first = places.size();
      int edges_crossed = 0;
      for (int axis = 0; axis < dimensions; ++axis) {
        radius[axis] = std::min(radius[axis], shape.radius[axis]);
        for (int corner = 0; corner < 1 << dimensions; ++corner) {
          if ((corner >> axis & 1) == 0)
            edges_crossed += add_edge(shape, box, corner, axis) ? 1 : 0;
        }
        for (const double plane : shape.planes[axis]) cuts[axis].push_back(plane);
      }
      may_hide_something |= !shape.has_only_planes() &&
                            (edges_crossed < dimensions || !are_flat_from(first, dimensions));
    }
    for (int axis = 0; axis < dimensions; ++axis)
      std::erase_if(cuts[axis],
                    [&](double cut) { return cut <= box.lo[axis] || cut >= box.hi[axis]; });
  }

  // A nearly flat surface crosses as many edges as there are dimensions, or more, in one plane.
  bool are_flat_from(std::size_t first, int dimensions) const {
    for (std::size_t n = first; n < places.size(); ++n) {
      int level = 0;
      for (std::size_t m = first; m < places.size(); ++m) {
        const Point chord = places[m] - places[n];
        const double turn = std::min(1e-3 + norm(cross(normals[n], normals[m])), 0.4);
        level += std::abs(dot(chord, normals[n])) <= turn * norm(chord) ? 1 : 0;
      }
      if (level < dimensions) return false;
    }
    return true;
  }

  bool add_edge(const shape::Shape& shape, const Bounds& box, int corner, int axis) {
    std::vector<shape::Crossing> crossings;
    shape.add_crossings(box.corner(corner), box.corner(corner | 1 << axis), crossings);
    for (const shape::Crossing& crossing : crossings) {
      cuts[axis].push_back(box.lo[axis] + crossing.along * box.width(axis));
      places.push_back(with_coordinate(box.corner(corner), axis, cuts[axis].back()));
      normals.push_back(crossing.normal);
    }
    return !crossings.empty();
  }

  bool turns_sharply() const {
    return !std::ranges::all_of(normals, is_along_an_axis) &&
           std::ranges::any_of(normals, [&](const Point& a) {
             return std::ranges::any_of(normals,
                                        [&](const Point& b) { return std::abs(dot(a, b)) < 0.9; });
           });
  }

  // An axis along which lines meet every surface squarely enough.
  std::optional<int> best_axis(const Bounds& box) const {
    if (!wires.empty()) return std::nullopt;
    if (normals.empty()) return 0;
    Point least{1, 1, 1};
    for (const Point& n : normals) {
      const Point in_box =
          direction({n[0] * box.width(0), n[1] * box.width(1), n[2] * box.width(2)});
      for (int axis = 0; axis < 3; ++axis)
        least[axis] = std::min(least[axis], std::abs(in_box[axis]));
    }
    const int axis = axis_of(side_towards(least));
    return least[axis] > 0.3 && !may_hide_something ? std::optional(axis) : std::nullopt;
  }
};

// Points that each stand for some of a piece or a skin.
struct Cloud {
  struct Member {
    Point at, normal;
    double weight;  // as if the grid were Cartesian
  };
  std::vector<Member> members;
  double measure = 0;
  Bounds bounds;

  double weight() const {
    return mean([](const Member&) { return 0.0; }).second;
  }

  template <class Quantity>
  std::pair<double, double> mean(const Quantity& quantity) const {
    double sum = 0;
    double total = 0;
    for (const Member& member : members) {
      sum += member.weight * quantity(member);
      total += member.weight;
    }
    return {sum / total, total};
  }

  Point centroid() const {
    Point centre{};
    for (int axis = 0; axis < 3; ++axis)
      centre[axis] = mean([&](const Member& member) { return member.at[axis]; }).first;
    return centre;
  }

  const Member& most_central() const {
    const Point centre = centroid();
    return *std::ranges::min_element(
        members, {}, [&](const Member& member) { return norm(member.at - centre); });
  }
};

class Survey {
 public:
  Survey(const DiffusionCase& problem, CellContents& contents)
      : case_(problem), grid_(problem.grid), contents_(contents) {
    std::deque<Part> parts{{contents.inner, contents.layers, 0}};
    for (int count = 0; !parts.empty(); ++count, parts.pop_front()) {
      const Part& part = parts.front();
      const Outline outline(part.layers, part.box, grid_.dimensions);
      if (count + std::ssize(parts) < most_parts && needs_halving(part, outline)) {
        halve(part, outline, parts);
      } else {
        integrate(part, outline);
      }
    }
  }

  void set_pieces() const {
    double total = 0;
    for (const auto& [material, cloud] : volumes_) total += cloud.measure;
    for (const auto& [material, cloud] : volumes_) {
      const Point centroid = cloud.centroid();
      const bool holds_centroid = contents_.layers.material_at(centroid) == material;
      contents_.pieces.push_back({material, cloud.measure / total * grid_.volume(contents_.cell),
                                  holds_centroid ? centroid : cloud.most_central().at,
                                  cloud.bounds});
    }
  }

  void set_node() const {
    Cloud unheld;
    double transfer = 0;
    for (const auto& [material, cloud] : volumes_) {
      if (case_.is_solid(material) || case_.materials[material].is_void) {
        unheld.members.push_back({cloud.centroid(), {}, cloud.weight()});
      } else {
        transfer = std::max(transfer, likely_transfer(*case_.boundary_of(side_count + material)));
      }
    }
    if (unheld.members.size() == volumes_.size()) return;
    const Point diagonal = contents_.bounds.hi - contents_.bounds.lo;
    const bool is_gentle =
        transfer * norm(diagonal) < contents_.conductivity(contents_.host, direction(diagonal));
    contents_.is_node_central = is_gentle && !contents_.is_aligned;
    if (!contents_.is_node_central) contents_.node = unheld.centroid();
  }

  void set_skins() const {
    for (const auto& [key, cloud] : areas_) {
      const auto [material, patch, side] = key;
      const Cloud::Member& middle = cloud.most_central();
      const Point centroid = cloud.centroid();
      const auto depth = [&](const Cloud::Member& member) {
        return dot(member.at - contents_.node, member.normal);
      };
      contents_.skins.push_back(
          {material, patch, side, cloud.measure,
           centroid - dot(centroid - middle.at, middle.normal) * middle.normal, middle.at,
           middle.normal, cloud.mean(depth).first});
    }
  }

 private:
  static constexpr int most_parts = 2000;

  struct Part {
    Bounds box;
    Layers layers;
    int depth;
  };

  // A high guess at a fluid's coefficient of heat transfer.
  double likely_transfer(const BoundaryCondition& fluid) const {
    if (fluid.is_dirichlet) return INFINITY;
    const Forcing convection{&fluid.convection, false, Box::around(contents_.cell)};
    const double kelvin = std::max(fluid.outside.constant + case_.kelvin_at_zero(), 1000.0);
    return range_of(convection, grid_, case_.whole_run()).max +
           4 * stefan_boltzmann * fluid.emissivity * kelvin * kelvin * kelvin;
  }

  static bool needs_halving(const Part& part, const Outline& outline) {
    if (!outline.may_hide_something && !outline.turns_sharply()) return false;
    if (std::isinf(std::ranges::min(outline.radius)) || part.depth > 60) return false;
    for (int axis = 0; axis < 3; ++axis) {
      if (part.box.width(axis) > outline.radius[axis] / 2) return true;
    }
    return part.depth < (outline.normals.empty() ? 4 : 2);
  }

  // Along the widest of the axes that a surface curves in.
  static void halve(const Part& part, const Outline& outline, std::deque<Part>& parts) {
    Point widths{};
    for (int axis = 0; axis < 3; ++axis)
      widths[axis] = std::isfinite(outline.radius[axis]) ? part.box.width(axis) : 0;
    std::vector<Bounds> boxes{part.box};
    for (int axis = 0; axis < 3; ++axis) {
      if (widths[axis] <= std::ranges::max(widths) / 2) continue;
      const double middle = part.box.centre()[axis];
      for (std::size_t n = boxes.size(); n-- > 0;) {
        boxes.push_back(boxes[n].with_range(axis, middle, part.box.hi[axis]));
        boxes[n].hi[axis] = middle;
      }
    }
    for (const Bounds& box : boxes) parts.push_back({box, part.layers.within(box), part.depth + 1});
  }

  void integrate(const Part& part, const Outline& outline) {
    for (int axis = 0; axis < grid_.dimensions && !part.layers.partial().empty(); ++axis) {
      std::vector<double>& cuts = contents_.cuts[axis];
      cuts.insert(cuts.end(), outline.cuts[axis].begin(), outline.cuts[axis].end());
      if (part.depth > 0) cuts.insert(cuts.end(), {part.box.lo[axis], part.box.hi[axis]});
    }
    const std::optional<int> only = outline.best_axis(part.box);
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      if (axis == only.value_or(axis)) integrate_along(part, outline, axis, only.has_value());
    }
  }

  void integrate_along(const Part& part, const Outline& outline, int axis, bool is_only_axis) {
    const Bounds& box = part.box;
    const auto [inner, outer] = axes_across(axis);
    for (const LineSample& c : samples_between(box.lo[outer], box.hi[outer], outline.cuts[outer])) {
      const Bounds slice = box.with_range(outer, c.at, c.at);
      std::vector<double> cuts =
          grid_.dimensions == 3 ? cuts_in(part.layers, slice, axis, inner) : outline.cuts[inner];
      for (const shape::Shape* wire : outline.wires) wire->add_close_cuts(slice, inner, cuts);
      for (const LineSample& b : samples_between(box.lo[inner], box.hi[inner], cuts)) {
        const Bounds line = slice.with_range(inner, b.at, b.at);
        const Bounds tube = box.with_range(outer, c.from, c.to).with_range(inner, b.from, b.to);
        const Legs legs = part.layers.trace(line.lo, line.hi);
        for (std::size_t n = 0; n < legs.size(); ++n) {
          const Leg& leg = legs[n];
          add_volume(leg, tube.with_range(axis, leg.from[axis], leg.to[axis]),
                     b.weight * c.weight / (is_only_axis ? 1 : grid_.dimensions));
          // Over three axes, the squares of a normal's parts sum to 1.
          const double slant = std::abs(leg.normal[axis]);
          if (n > 0 && slant > 0)
            add_area(legs[n - 1], leg, b.weight * c.weight * (is_only_axis ? 1 / slant : slant));
        }
      }
    }
  }

  // Along `inner`, where surfaces leave a slice through the ends of its lines.
  static std::vector<double> cuts_in(const Layers& layers, const Bounds& slice, int axis,
                                     int inner) {
    std::vector<double> cuts;
    for (const int material : layers.partial())
      std::ranges::copy(layers.shape_of(material).planes[inner], std::back_inserter(cuts));
    for (const double end : {slice.lo[axis], slice.hi[axis]}) {
      const Bounds edge = slice.with_range(axis, end, end);
      for (const Leg& leg : layers.trace(edge.lo, edge.hi)) cuts.push_back(leg.from[inner]);
    }
    return cuts;
  }

  void add_volume(const Leg& leg, const Bounds& tube, double section) {
    const double weight = section * norm(leg.to - leg.from);
    if (weight == 0) return;
    Cloud& cloud = volumes_[leg.material];
    cloud.members.push_back({0.5 * (leg.from + leg.to), {}, weight});
    cloud.measure += weight * grid_.girth(leg.from[0], leg.to[0]);
    cloud.bounds.add(tube.lo);
    cloud.bounds.add(tube.hi);
  }

  void add_area(const Leg& before, const Leg& after, double area) {
    contents_.is_aligned = contents_.is_aligned && is_along_an_axis(after.normal);
    const bool leaves = case_.is_solid(before.material);
    if (leaves == case_.is_solid(after.material)) return;
    const Point out = (leaves ? 1 : -1) * after.normal;
    Cloud& cloud = areas_[{(leaves ? before : after).material,
                           side_count + (leaves ? after : before).material, side_towards(out)}];
    cloud.members.push_back({after.from, out, area});
    cloud.measure += area * grid_.girth(after.from[0], after.from[0]);
  }

  const DiffusionCase& case_;
  const Grid& grid_;
  CellContents& contents_;
  std::map<int, Cloud> volumes_;
  std::map<std::array<int, 3>, Cloud> areas_;  // by material, patch and side
};

Point conductivity_of(const DiffusionCase& problem, const Piece& piece, const Cell& cell) {
  const Material& material = problem.materials[piece.material];
  if (!material.conductivity_field) return material.conductivity;
  const double value = material.conductivity_field->at(problem.grid, cell, piece.anchor, 0);
  return {value, value, value};
}

void choose_host(const DiffusionCase& problem, CellContents& contents) {
  std::pair best{-1.0, 0.0};
  for (Piece& piece : contents.pieces) {
    if (!problem.is_solid(piece.material)) continue;
    piece.conductivity = conductivity_of(problem, piece, contents.cell);
    const std::pair merit{dot(piece.conductivity, {1, 1, 1}), piece.volume};
    if (merit <= best) continue;
    best = merit;
    contents.host = piece.material;
    contents.anchor = piece.anchor;
  }
}

void keep_distinct(std::vector<double>& cuts, double from, double to) {
  const double least = 1e-9 * (to - from);
  std::ranges::sort(cuts);
  std::erase_if(cuts, [&, last = from](double cut) mutable {
    const bool is_new = cut > last + least && cut < to - least;
    if (is_new) last = cut;
    return !is_new;
  });
}

}  // namespace

std::vector<LineSample> samples_between(double from, double to, std::vector<double> cuts) {
  if (from == to) return {{from, 1, from, to}};
  keep_distinct(cuts, from, to);
  cuts.push_back(to);
  std::vector<LineSample> samples;
  for (const double cut : cuts) {
    for (const double part : {0.5 - 0.5 / std::numbers::sqrt3, 0.5 + 0.5 / std::numbers::sqrt3})
      samples.push_back({from + part * (cut - from), (cut - from) / 2, from, cut});
    from = cut;
  }
  return samples;
}

CellContents::CellContents(const DiffusionCase& problem, const Cell& place, Layers over_it)
    : cell(place),
      bounds(Bounds::of(problem.grid, Box::around(place))),
      inner(inner_bounds(problem.grid, Box::around(place))),
      layers(std::move(over_it)),
      node(problem.grid.centre(place)) {
  if (layers.partial().empty()) {
    pieces.push_back({layers.base(), problem.grid.volume(cell), node, bounds});
    choose_host(problem, *this);
    return;
  }
  const Survey survey(problem, *this);
  survey.set_pieces();
  for (int axis = 0; axis < 3; ++axis) keep_distinct(cuts[axis], inner.lo[axis], inner.hi[axis]);
  choose_host(problem, *this);
  if (!is_solved()) return;
  survey.set_node();
  survey.set_skins();
  if (layers.material_at(node) == host) anchor = node;
}

int CellContents::material() const {
  return is_solved() ? host : std::ranges::max_element(pieces, {}, &Piece::volume)->material;
}

double CellContents::conductivity(int material, const Point& normal) const {
  auto piece = std::ranges::find(pieces, material, &Piece::material);
  // A line may graze a speck that the survey did not find.
  if (piece == pieces.end()) piece = std::ranges::find(pieces, this->material(), &Piece::material);
  const Point& k = piece->conductivity;
  return dot(normal, {k[0] * normal[0], k[1] * normal[1], k[2] * normal[2]});
}

}  // namespace nijimi::diffusion
