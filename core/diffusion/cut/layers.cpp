#include "diffusion/cut/layers.hpp"

namespace nijimi::diffusion {

Thickness thickness_of(const Legs& legs, std::size_t n, const Point& start, const Point& end) {
  const bool is_last = n + 1 == legs.size();
  const Point in = n > 0 ? legs[n].normal : legs[n + 1].normal;
  const Point out = is_last ? in : legs[n + 1].normal;
  const Point normal = 0.5 * (in + out);
  return {dot((is_last ? end : legs[n].to) - (n > 0 ? legs[n].from : start), normal),
          direction(normal)};
}

Layers Layers::all_over(const DiffusionCase& problem, int base) {
  Layers layers(problem, base);
  for (int n = problem.material_count() - 1; n > base; --n) {
    if (problem.materials[n].region.shape) layers.partial_.push_back(n);
  }
  return layers;
}

Layers Layers::within(const Bounds& box) const {
  Layers layers(*case_, base_);
  for (const int material : partial_) {
    const shape::Cover cover = shape_of(material).cover(box);
    if (cover == shape::Cover::part) layers.partial_.push_back(material);
    if (cover != shape::Cover::all) continue;
    layers.base_ = material;
    break;
  }
  return layers;
}

Layers Layers::over(int base) const {
  Layers layers = *this;
  layers.base_ = std::max(base, base_);
  std::erase_if(layers.partial_, [&](int material) { return material < base; });
  return layers;
}

int Layers::material_at(const Point& point) const {
  for (const int material : partial_) {
    if (shape_of(material).contains(point)) return material;
  }
  return base_;
}

Legs Layers::trace(const Point& from, const Point& to) const {
  const Point step = to - from;
  if (partial_.empty() || step == Point{}) return {{material_at(from), from, to, {}}};
  thread_local std::vector<shape::Crossing> crossings;
  crossings.clear();
  for (const int material : partial_) shape_of(material).add_crossings(from, to, crossings);
  std::ranges::stable_sort(crossings, {}, &shape::Crossing::along);
  crossings.push_back({1, {}});

  // Two surfaces that only rounding parts are one.
  const double least = std::min(1e-9 + 2e-15 * norm(from) / norm(step), 0.1);
  Legs legs;
  shape::Crossing start{0, {}};
  for (const shape::Crossing& end : crossings) {
    if (end.along - start.along < least) continue;
    const int material = material_at(from + (start.along + end.along) / 2 * step);
    if (legs.empty() || legs.back().material != material) {
      const Point place = from + start.along * step;
      if (!legs.empty()) legs.back().to = place;
      legs.push_back({material, place, to, (dot(start.normal, step) < 0 ? -1 : 1) * start.normal});
    }
    start = end;
  }
  return legs;
}

Point Layers::normal_near(const Point& at, const Point& roughly, double reach) const {
  for (const Leg& leg : trace(at - reach * roughly, at + reach * roughly)) {
    if (dot(leg.normal, roughly) > 0.8) return leg.normal;
  }
  return roughly;
}

double Layers::curvature(const Point& at, const Point& normal, double reach) const {
  const Point first = direction(cross(normal, unit_along(std::abs(normal[2]) < 0.9 ? 2 : 0)));
  double divergence = 0;
  for (const Point& tangent : {first, cross(normal, first)}) {
    if (case_->grid.dimensions < 3 && tangent != first) continue;
    for (const double way : {-reach, reach})
      divergence += dot(normal_near(at + way * tangent, normal, reach), tangent) / (2 * way);
  }
  return divergence;
}

int material_at_point(const DiffusionCase& problem, const Point& point) {
  const Grid& grid = problem.grid;
  if (!Bounds::of(grid, grid.box()).contains(point)) return problem.material_count();
  const int under = problem.material_under_shapes(grid.cells_touching(point).lo);
  return Layers::all_over(problem, under).material_at(point);
}

// A line leaves a layer by the face opposite the one that it came in by, and a hollow by the same.
void remove_shortcuts(Legs& legs) {
  for (std::size_t first = 0; first + 2 < legs.size(); ++first) {
    for (std::size_t last = legs.size() - 1; last > first + 1; --last) {
      if (legs[last].material != legs[first].material ||
          dot(legs[first + 1].normal, legs[last].normal) > 0.5)
        continue;
      legs[first].to = legs[last].to;
      legs.erase(legs.begin() + static_cast<Count>(first) + 1,
                 legs.begin() + static_cast<Count>(last) + 1);
      break;
    }
  }
}

Bounds inner_bounds(const Grid& grid, const Box& cells) {
  Bounds bounds = Bounds::of(grid, cells);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double rounding = 1e-15 * (std::abs(grid.origin[axis]) + grid.size[axis]);
    const auto margin = [&](int index) {
      const double width = grid.width(axis, index);
      return std::min(1e-7 * width + rounding, width / 100);
    };
    bounds.lo[axis] += margin(cells.lo[axis]);
    bounds.hi[axis] -= margin(cells.hi[axis] - 1);
  }
  return bounds;
}

}  // namespace nijimi::diffusion
