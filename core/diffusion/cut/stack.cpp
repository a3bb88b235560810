#include "diffusion/cut/stack.hpp"

#include "diffusion/cut/apertures.hpp"

namespace nijimi::diffusion {
namespace {

bool has_source(const DiffusionCase& problem, int material) {
  return problem.is_solid(material) && !problem.materials[material].source.is_zero();
}

bool has_source_off_its_node(const DiffusionCase& problem, const CellContents& cell) {
  return std::ranges::any_of(cell.pieces, [&](const Piece& piece) {
    return has_source(problem, piece.material) &&
           (piece.material != cell.host || cell.anchor != cell.node);
  });
}

// In a region that is not much wider than it is thick, heat may have a shorter way out sideways.
bool is_flat(const DiffusionCase& problem, const Leg& leg, int axis) {
  const auto beside = [&](int side) {
    const double reach = 2 * direction_of(side) * norm(leg.to - leg.from);
    return material_at_point(problem,
                             0.5 * (leg.from + leg.to) + reach * unit_along(axis_of(side)));
  };
  const auto is_shut = [&](int side) {
    const BoundaryCondition* boundary =
        problem.boundary_of(patch_at(side, beside(side), problem.material_count()));
    return boundary != nullptr && boundary->is_insulated();
  };
  return std::ranges::all_of(axes_across(axis), [&](int other) {
    return other >= problem.grid.dimensions || beside(2 * other) == leg.material ||
           beside(2 * other + 1) == leg.material || (is_shut(2 * other) && is_shut(2 * other + 1));
  });
}

// The rise at a depth, for a unit of heat per area that is made between two others. There is none
// at the depths 0 and `whole`.
double green(double depth, double near, double far, double whole) {
  const double within = std::clamp(depth, near, far);
  const double bend = far > near ? (within - near) * (within - near) / (2 * (far - near)) : 0;
  return std::min(depth, within) - bend - depth / whole * (near + far) / 2;
}

// Simpson's rule, which is exact in a layer with an even source.
double mean_between(double from, double to, const auto& function) {
  return (function(from) + 4 * function((from + to) / 2) + function(to)) / 6;
}

// The leg that a cell's node stands for, or the end if the line misses the host.
Legs::const_iterator leg_of_node(const Legs& legs, const CellContents& cell, int axis) {
  const auto distance = [&](const Leg& leg) {
    const auto [low, high] = std::minmax(leg.from[axis], leg.to[axis]);
    return leg.material == cell.host ? std::max(low - cell.anchor[axis], cell.anchor[axis] - high)
                                     : Bounds::endless;
  };
  const auto nearest = std::ranges::min_element(legs, {}, distance);
  return nearest->material == cell.host ? nearest : legs.end();
}

}  // namespace

Stack::Stack(const DiffusionCase& problem, const Mosaic& mosaic, const Cell& cell, int side,
             const Point& through)
    : case_(problem), side_(side), axis_(axis_of(side)) {
  const auto own = mosaic.contents(cell);
  const auto next = mosaic.contents(across(cell, side));
  if (!own->is_aligned || (next && !next->is_aligned)) return;
  if (!has_source_off_its_node(problem, *own) && !(next && has_source_off_its_node(problem, *next)))
    return;
  slack_ = 1e-6 * own->bounds.width(axis_);
  if (!pass_own(*own, through, problem.is_solid(mosaic.material(across(cell, side ^ 1))))) return;
  if (!next) {
    end_ = &problem.sides[side];
    return;
  }
  if (pass_next(*next, through, plane_of(own->bounds, side) - plane_of(next->bounds, side ^ 1)))
    end_at_node();
}

Legs Stack::legs_through(const CellContents& cell, const Point& through) const {
  const Point within = cell.inner.nearest_to(through);
  return cell.layers.trace(with_coordinate(within, axis_, plane_of(cell.inner, side_ ^ 1)),
                           with_coordinate(within, axis_, plane_of(cell.inner, side_)));
}

// A host's own source counts where it lies beside the node. The node then continues the line from
// the one behind, so that only this side has a rise.
bool Stack::pass_own(const CellContents& cell, const Point& through, bool has_node_behind) {
  const Legs legs = legs_through(cell, through);
  const auto host = leg_of_node(legs, cell, axis_);
  if (host == legs.end()) return false;
  const double node = cell.node[axis_];
  const bool is_beside_node = (host->from[axis_] - node) * (host->to[axis_] - node) > 0;
  const auto is_solid = [&](const Leg& leg) { return case_.is_solid(leg.material); };
  const bool may_heat =
      is_beside_node && has_node_behind && std::all_of(legs.begin(), host, is_solid);
  return std::all_of(host, legs.end(), [&](const Leg& leg) {
    return add_layer(cell, leg, 0, leg.material != cell.host || (&leg == &*host && may_heat));
  });
}

// A line that misses the host is taken to end with the cell.
bool Stack::pass_next(const CellContents& cell, const Point& through, double shift) {
  Legs legs = legs_through(cell, through);
  if (const auto host = leg_of_node(legs, cell, axis_); host != legs.end()) {
    legs.erase(host + 1, legs.end());
    legs.back().to[axis_] = cell.node[axis_];
  }
  return std::ranges::all_of(
      legs, [&](const Leg& leg) { return add_layer(cell, leg, shift, leg.material != cell.host); });
}

bool Stack::add_layer(const CellContents& cell, const Leg& leg, double shift, bool may_heat) {
  const int material = leg.material;
  end_ = case_.boundary_of(side_count + material);
  const double k = end_ == nullptr ? cell.conductivity(material, unit_along(axis_)) : 0;
  if (k == 0) return false;
  const auto resistance = [&](const Point& from, const Point& to) {
    return direction_of(side_) * (to - from)[axis_] / k;
  };
  const double depth = layers_.empty()
                           ? resistance(cell.node, leg.from)
                           : last().far_depth + case_.contact_resistance(last().material, material);
  layers_.push_back({material, leg.from[axis_] + shift, leg.to[axis_] + shift, depth,
                     depth + resistance(leg.from, leg.to)});
  if (may_heat && has_source(case_, material) && is_flat(case_, leg, axis_)) add_heaters(cell, leg);
  return true;
}

// A source may fade with depth, as light does, and is then taken in slices.
void Stack::add_heaters(const CellContents& cell, const Leg& leg) {
  const auto piece = std::ranges::find(cell.pieces, leg.material, &Piece::material);
  const auto& source = case_.materials[leg.material].source.formula;
  const int slices = source && formula::has(source->program().variables, axis_) ? 4 : 1;
  for (int slice = 0; slice < slices && piece != cell.pieces.end(); ++slice) {
    const double from = static_cast<double>(slice) / slices;
    const double to = from + 1.0 / slices;
    const auto [low, high] = std::minmax({std::lerp(leg.from[axis_], leg.to[axis_], from),
                                          std::lerp(leg.from[axis_], leg.to[axis_], to)});
    heaters_.push_back(
        {layers_.size() - 1, from, to, cell.cell, piece->bounds.with_range(axis_, low, high)});
  }
}

void Stack::end_at_node() {
  whole_ = last().far_depth;
  // The edge of a region that has one of the nodes is as well resolved as the rest of it.
  std::erase_if(heaters_, [&](const Heater& heater) {
    const int material = layers_[heater.layer].material;
    return !(whole_ > 0) || (heater.layer <= 1 && material == layers_.front().material) ||
           (heater.layer + 2 >= layers_.size() && material == last().material);
  });
  // A node may lie beyond its host. Sources and values still count as between the two nodes.
  for (Layer& layer : layers_) {
    for (double* depth : {&layer.near_depth, &layer.far_depth})
      *depth = std::max(std::min(*depth, whole_), 0.0);
  }
}

const Stack::Layer* Stack::layer_at(int material, const Point& point) const {
  const auto found = std::ranges::find_if(layers_, [&](const Layer& layer) {
    const auto [low, high] = std::minmax(layer.from, layer.to);
    return layer.material == material && point[axis_] > low - slack_ &&
           point[axis_] < high + slack_;
  });
  return is_heated() && found != layers_.end() ? &*found : nullptr;
}

double Stack::rise_from(const Heater& heater, double depth, double whole) const {
  const Layer& layer = layers_[heater.layer];
  return heater.bounds.width(axis_) *
         green(depth, layer.depth_at(heater.from), layer.depth_at(heater.to), whole);
}

// Elmore's (1948) delay, at the place that rises most.
double Stack::lag() const {
  const double whole =
      end_ != nullptr && end_->is_dirichlet && last().far_depth > 0 ? last().far_depth : whole_;
  const auto settled = [&](double depth) {
    double rise = 0;
    for (const Heater& heater : heaters_) rise += rise_from(heater, depth, whole);
    return rise;
  };
  // The nodes store their hosts' heat.
  const auto storing = std::span(layers_)
                           .first(layers_.size() - (ends_at_node() ? 1 : 0))
                           .subspan(is_host_heated() ? 0 : 1);
  double crest = 0;
  for (const Layer& layer : storing) {
    for (const double part : {0.5, 1.0}) {
      if (std::abs(settled(layer.depth_at(part))) > std::abs(settled(crest)))
        crest = layer.depth_at(part);
    }
  }
  double moment = 0;
  for (const Layer& layer : storing) {
    moment += case_.materials[layer.material].capacity * std::abs(layer.to - layer.from) *
              mean_between(layer.near_depth, layer.far_depth, [&](double depth) {
                return green(crest, depth, depth, whole) * settled(depth);
              });
  }
  return crest == 0 || settled(crest) == 0 ? 0 : std::abs(moment / settled(crest));
}

Rise Stack::rise_between(double near_depth, double far_depth) const {
  const double delay = case_.time ? lag() : 0;
  Rise rise;
  for (const Heater& heater : heaters_) {
    const double weight = mean_between(
        near_depth, far_depth, [&](double depth) { return rise_from(heater, depth, whole_); });
    rise.push_back({layers_[heater.layer].material, heater.cell, heater.bounds, delay, weight});
  }
  return rise;
}

Rise Stack::rise_at(int material, const Point& point) const {
  const Layer* layer = layer_at(material, point);
  if (layer == nullptr) return {};
  const double part =
      layer->to == layer->from ? 0 : (point[axis_] - layer->from) / (layer->to - layer->from);
  return rise_at(layer->depth_at(std::clamp(part, 0.0, 1.0)));
}

std::optional<Stack> stack_through(const DiffusionCase& problem, const Mosaic& mosaic,
                                   const Cell& cell, int material, const Point& point) {
  if (!mosaic.is_cut(cell)) return std::nullopt;
  std::optional<Stack> found;
  double most = -1;
  for (int side = 0; side < 2 * problem.grid.dimensions; ++side) {
    const Stack stack(problem, mosaic, cell, side, point);
    const Rise rise = stack.rise_at(material, point);
    if (rise.empty() || (material == mosaic.material(cell) && !stack.is_host_heated())) continue;
    double change = 0;
    for (const Heating& part : rise) change += std::abs(part.weight);
    if (change <= most) continue;
    most = change;
    found.emplace(stack);
  }
  return found;
}

}  // namespace nijimi::diffusion
