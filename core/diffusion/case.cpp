#include "diffusion/case.hpp"

#include "base/error.hpp"

namespace nijimi::diffusion {

const BoundaryCondition* DiffusionCase::boundary_of(int patch) const {
  if (patch < side_count) return &sides[patch];
  const auto& boundary = materials[patch - side_count].boundary;
  return boundary ? &*boundary : nullptr;
}

double DiffusionCase::contact_resistance(int a, int b) const {
  const auto found = contacts.find(std::minmax(a, b));
  return found == contacts.end() ? 0 : found->second;
}

int DiffusionCase::material_under_shapes(const Cell& cell) const {
  std::optional<double> label;
  const auto has_label = [&](const Region& region) {
    if (region.label && !label) label = label_at(cell);
    return !region.label || *region.label == *label;
  };
  for (int index = material_count() - 1; index > 0; --index) {
    const Region& region = materials[index].region;
    if (!region.shape && has_label(region) && (!region.test || region.test(cell))) return index;
  }
  if (has_label(materials[0].region)) return 0;
  const auto holds_centre = [&](const Material& each) {
    return each.region.shape && each.region.shape->contains(grid.centre(cell));
  };
  if (any_material(holds_centre)) return 0;
  throw InputError(materials[0].origin + ": no material has label " + brief(label.value_or(0)) +
                   ", which the image has at " + grid.describe(grid.centre(cell)));
}

int DiffusionCase::material_at(const Cell& cell) const {
  const int under = material_under_shapes(cell);
  for (int index = material_count() - 1; index > under; --index) {
    const auto& shape = materials[index].region.shape;
    if (shape && shape->contains(grid.centre(cell))) return index;
  }
  return under;
}

Box DiffusionCase::bounds_of(int material) const {
  const auto& shape = materials[material].region.shape;
  if (!shape) return grid.box();
  const Point from = grid.in_cells(shape->bounds.lo);
  const Point to = grid.in_cells(shape->bounds.hi);
  Box cells;
  for (int axis = 0; axis < 3; ++axis) {
    const int first = std::min(static_cast<int>(from[axis]), grid.cells[axis] - 1);
    cells =
        cells.with_range(axis, first, std::max(static_cast<int>(std::ceil(to[axis])), first + 1));
  }
  return cells;
}

bool DiffusionCase::has_reactions() const {
  return any_material([](const Material& each) { return !each.reactions.empty(); });
}

bool DiffusionCase::has_varying_capacity() const {
  return any_material([](const Material& each) { return !each.has_constant_capacity(); });
}

bool DiffusionCase::reports_peaks() const {
  return time && (!probes.empty() || any_material([](const Material& each) {
           return each.is_named && !each.boundary;
         }));
}

bool DiffusionCase::any_value(const std::function<bool(const Value&)>& test) const {
  return any_material([&](const Material& each) {
           return test(each.source) || std::ranges::any_of(each.reactions, test, &Reaction::weight);
         }) ||
         any_boundary([&](const BoundaryCondition& each) {
           return test(each.outside) || test(each.flux) || test(each.convection);
         });
}

bool DiffusionCase::any_boundary(const std::function<bool(const BoundaryCondition&)>& test) const {
  return std::ranges::any_of(sides, test) ||
         std::ranges::any_of(materials, [&](const Material& each) {
           return each.boundary && test(*each.boundary);
         });
}

bool DiffusionCase::has_boundary_regions() const {
  return std::ranges::any_of(materials,
                             [](const Material& each) { return each.boundary.has_value(); });
}

}  // namespace nijimi::diffusion
