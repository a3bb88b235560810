#include "diffusion/laying/foci.hpp"

#include "base/sum.hpp"
#include "diffusion/cut/layers.hpp"

namespace nijimi::diffusion {
namespace {

constexpr double no_limit = Bounds::endless;

// The bounds of a formula on slices across one axis.
class Envelope {
 public:
  Envelope(const formula::Formula& formula, const formula::Extent& extent, int axis)
      : formula_(formula),
        extent_(extent),
        axis_(axis),
        whole_(over(extent.lo[axis], extent.hi[axis])) {}

  // Narrows the cells wherever the bounds change by much of their range within one.
  void add_foci(std::vector<Focus>& foci) {
    if (!(whole_.width() > 0) || !std::isfinite(whole_.width())) return;
    const std::size_t first = foci.size();
    divide(extent_.lo[axis_], extent_.hi[axis_], 0, foci);
    if (foci.size() == first) return;
    // A jump would have them narrow without end.
    const double reach = foci.back().to - foci[first].from;
    const double least =
        reach > extent_.width(axis_) * 0x1p-18 ? reach / 24 : extent_.width(axis_) / 64;
    for (Focus& focus : std::span(foci).subspan(first)) focus.width = std::max(focus.width, least);
  }

 private:
  formula::Enclosure over(double from, double to) const {
    return formula::enclose(formula_.program(), extent_.with_range(axis_, from, to), 0);
  }

  // Returns whether they change much in it.
  bool divide(double from, double to, int depth, std::vector<Focus>& foci) {
    constexpr int slices = 8;
    Extremes lows;
    Extremes highs;
    for (int n = 0; n < slices; ++n) {
      const formula::Enclosure slice =
          over(std::lerp(from, to, 1.0 * n / slices), std::lerp(from, to, (n + 1.0) / slices));
      lows.add(slice.lo);
      highs.add(slice.hi);
    }
    if (!(std::max(lows.max - lows.min, highs.max - highs.min) > 0.4 * whole_.width()))
      return false;
    const double middle = (from + to) / 2;
    const bool may_divide = depth < 20 && --divisions_left_ > 0;
    const bool lower = may_divide && divide(from, middle, depth + 1, foci);
    const bool upper = may_divide && divide(middle, to, depth + 1, foci);
    if (!lower && !upper) foci.push_back({from, to, (to - from) / 2});
    return true;
  }

  const formula::Formula& formula_;
  formula::Extent extent_;
  int axis_;
  formula::Enclosure whole_;
  int divisions_left_ = 400;
};

class NeedsFinder {
 public:
  NeedsFinder(const DiffusionCase& problem, double horizon)
      : case_(problem),
        grid_(problem.grid),
        domain_(Bounds::of(grid_, grid_.box())),
        horizon_(horizon) {
    for (int n = 0; n < problem.material_count(); ++n) {
      if (problem.is_solid(n))
        least_depth_ = std::min(least_depth_, depth_in(problem.materials[n]));
    }
    for (int side = 0; side < 2 * grid_.dimensions; ++side) add_side(side);
    for (int n = 0; n < problem.material_count(); ++n) add_material(n);
    if (problem.time) add_value(problem.initial, domain_);
    // Round a small bore, u goes as the logarithm or the inverse of the radius.
    if (grid_.coordinates != Coordinates::cartesian && grid_.origin[0] > 0)
      add_focus(0, grid_.origin[0], grid_.origin[0] / 2);
  }

  std::array<AxisNeeds, 3> needs;

 private:
  void add_focus(int axis, double at, double width) { needs[axis].foci.push_back({at, at, width}); }

  // How far a change at a surface reaches in: by the first output, or against a reaction.
  double depth_in(const Material& material) const {
    double k = *std::min_element(material.conductivity.begin(),
                                 material.conductivity.begin() + grid_.dimensions);
    if (material.conductivity_field)
      k = material.conductivity_field->unchecked({}, domain_.centre(), 0);
    if (!(k > 0)) return no_limit;
    double pace =
        horizon_ > 0 ? material.capacity / std::min(horizon_, case_.output_interval()) : 0;
    for (const Reaction& reaction : material.reactions) {
      const Point at = domain_.centre();
      const auto response = [&](double u) {
        return formula::evaluate(reaction.response->program(), {at[0], at[1], at[2], 0}, u);
      };
      for (const BoundaryCondition& side : case_.sides) {
        const double u = side.outside.constant;
        const double nudge = 1e-3 * (u != 0 ? std::abs(u) : 1);
        if (side.has_outside())
          pace = greater(pace,
                         -reaction.weight.constant * (response(u + nudge) - response(u)) / nudge);
      }
    }
    return std::sqrt(k / pace);
  }

  void add_side(int side) {
    const BoundaryCondition& boundary = case_.sides[side];
    if (boundary.is_insulated()) return;
    const int axis = axis_of(side);
    const double at = (side % 2 == 0 ? domain_.lo : domain_.hi)[axis];
    add_focus(axis, at, least_depth_ / 3);
    // Where two conditions meet, the flux is singular.
    for (int other = 0; other < 2 * grid_.dimensions; ++other) {
      if (axis_of(other) != axis && !case_.sides[other].is_insulated())
        add_focus(axis, at, std::min(grid_.size[axis], grid_.size[axis_of(other)]) / 24);
    }
    for (const Material& region : case_.materials) {
      const auto& shape = region.region.shape;
      if (boundary.is_dirichlet && region.boundary && !region.is_void &&
          (!shape || shape->bounds.overlaps(domain_.with_range(axis, at, at))))
        add_focus(axis, at, grid_.size[axis] / 48);
    }
    for (const Value* value : boundary.values()) {
      // A narrow patch of flux reaches about as deep as it is wide.
      add_focus(axis, at, add_value(*value, domain_.with_range(axis, at, at)));
    }
  }

  // Whether u may have a kink at a shape's plane, judged in the middle of the shape.
  bool has_contrast(const Bounds& bounds, int axis, double plane) const {
    const auto material_at = [&](double way) {
      const Point point =
          with_coordinate(bounds.centre(), axis, plane + way * 1e-9 * grid_.size[axis]);
      return Layers::all_over(case_, 0).material_at(point);
    };
    const int below = material_at(-1);
    const int above = material_at(1);
    const Material& a = case_.materials[below];
    const Material& b = case_.materials[above];
    return below == above || a.boundary || b.boundary || !a.has_constant_conductivity() ||
           !b.has_constant_conductivity() || a.conductivity != b.conductivity ||
           a.capacity != b.capacity || case_.contact_resistance(below, above) > 0;
  }

  void add_material(int index) {
    const Material& material = case_.materials[index];
    Bounds bounds = domain_;
    if (const auto& shape = material.region.shape) {
      if (!shape->bounds.overlaps(domain_)) return;
      bounds = {domain_.nearest_to(shape->bounds.lo), domain_.nearest_to(shape->bounds.hi)};
      const double depth = material.is_void    ? no_limit
                           : material.boundary ? least_depth_
                                               : depth_in(material);
      add_planes(*shape, bounds, depth);
      add_curves(*shape, bounds, material.boundary ? depth : no_limit);
    }
    add_value(material.source, bounds);
    for (const Reaction& reaction : material.reactions) add_value(reaction.weight, bounds);
    if (material.conductivity_field) add_value(*material.conductivity_field, bounds);
  }

  // From a plane to the nearest other one of its shape, or to a side.
  double thickness_at(const std::vector<double>& planes, int axis, double plane) const {
    double least = grid_.size[axis];
    for (const double other : planes) {
      const double gap = std::abs(std::clamp(other, domain_.lo[axis], domain_.hi[axis]) - plane);
      if (gap > 1e-9 * grid_.size[axis]) least = std::min(least, gap);
    }
    return least;
  }

  bool is_within(int axis, double at) const {
    return std::abs(at - domain_.centre()[axis]) < (0.5 - 1e-9) * grid_.size[axis];
  }

  // At a corner, u is singular on the scale of the shape's thinnest part.
  void add_planes(const shape::Shape& shape, const Bounds& bounds, double depth) {
    Point thinnest = shape.radius;
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      for (const double plane : shape.planes[axis]) {
        if (is_within(axis, plane))
          thinnest[axis] = std::min(thinnest[axis], thickness_at(shape.planes[axis], axis, plane));
      }
    }
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      const double corner = std::ranges::min(with_coordinate(thinnest, axis, no_limit));
      for (const double plane : shape.planes[axis]) {
        if (!is_within(axis, plane)) continue;
        const double thickness = thickness_at(shape.planes[axis], axis, plane);
        needs[axis].faces.push_back(plane);
        add_focus(axis, plane,
                  has_contrast(bounds, axis, plane)
                      ? std::min(std::clamp(corner / 3, thickness / 16, thickness), depth / 2)
                      : std::clamp(corner / 3, thickness / 4, thickness));
      }
    }
  }

  void add_curves(const shape::Shape& shape, const Bounds& bounds, double depth) {
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      if (std::isinf(shape.radius[axis])) continue;
      const double width = std::min(shape.radius[axis] / 3, depth / 2);
      needs[axis].foci.push_back(
          {bounds.lo[axis], bounds.hi[axis], std::max(width, bounds.width(axis) / 24)});
    }
  }

  // Returns the narrowest width that it asks for.
  double add_value(const Value& value, const Bounds& bounds) {
    if (!value.formula || !value.varies_in_space) return no_limit;
    const int instants = value.varies_in_time ? 64 : 1;
    double narrowest = no_limit;
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      if (bounds.width(axis) == 0 || !formula::has(value.formula->variables(), axis)) continue;
      std::vector<Focus> foci;
      for (int n = 0; n < instants; ++n) {
        // Periods, so that no pulse is missed; but a beam is as narrow as it is at an instant.
        for (const double length : {0.0, 1.0}) {
          const formula::Extent extent{
              {bounds.lo[0], bounds.lo[1], bounds.lo[2], horizon_ * n / instants},
              {bounds.hi[0], bounds.hi[1], bounds.hi[2], horizon_ * (n + length) / instants}};
          Envelope(*value.formula, extent, axis).add_foci(foci);
        }
      }
      for (const Focus& focus : foci) narrowest = std::min(narrowest, focus.width);
      std::ranges::copy(foci, std::back_inserter(needs[axis].foci));
    }
    return narrowest;
  }

  const DiffusionCase& case_;
  const Grid& grid_;
  Bounds domain_;
  double horizon_;
  double least_depth_ = no_limit;
};

}  // namespace

std::array<AxisNeeds, 3> needs_of(const DiffusionCase& problem, double horizon) {
  return NeedsFinder(problem, horizon).needs;
}

}  // namespace nijimi::diffusion
