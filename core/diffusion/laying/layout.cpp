#include "diffusion/laying/layout.hpp"

#include "diffusion/laying/foci.hpp"

namespace nijimi::diffusion {
namespace {

// Away from a focus, each cell of the coarsest grid is about twice as wide as the last.
constexpr double growth = 0.7;

// The coarsest grid has at least this many cells, by dimensions.
constexpr std::array fewest_cells{48.0, 1000.0, 1500.0};

// From one face that must be there to the next: how many cells lie before each of many places.
struct Interval {
  std::vector<double> places, cells;

  int count(double density) const {
    return std::max(static_cast<int>(std::ceil(density * cells.back() - 0.3)), 1);
  }

  double place_at(double part) const {
    const double wanted = part * cells.back();
    const auto n = std::upper_bound(cells.begin() + 1, cells.end() - 1, wanted) - cells.begin();
    return std::lerp(places[n - 1], places[n], (wanted - cells[n - 1]) / (cells[n] - cells[n - 1]));
  }
};

std::vector<Interval> intervals_of(AxisNeeds needs, double start, double length) {
  const auto width_at = [&](double place) {
    double width = length / 4;
    for (const Focus& focus : needs.foci)
      width = std::min(
          width, focus.width + growth * std::max({focus.from - place, place - focus.to, 0.0}));
    return std::max(width, 1e-7 * length);
  };
  std::ranges::sort(needs.faces);
  needs.faces.push_back(start + length);
  std::vector<Interval> intervals;
  for (const double end : needs.faces) {
    if (end - start < 1e-10 * length) continue;
    Interval& interval = intervals.emplace_back(Interval{{start}, {0}});
    while (start < end) {
      const double next =
          std::min(std::max(start + width_at(start) / 32, std::nextafter(start, end)), end);
      interval.cells.push_back(interval.cells.back() +
                               (next - start) / width_at((start + next) / 2));
      interval.places.push_back(start = next);
    }
  }
  return intervals;
}

// Halving cells would not show what goes on within a layer that is far thinner than one.
Grid with_faces_on_planes(const DiffusionCase& problem) {
  Grid grid = problem.grid;
  if (problem.time && problem.time->scheme == Scheme::explicit_steps) return grid;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    std::vector<double> faces = grid.faces_along(axis);
    const double least = 1e-5 * grid.least_widths()[axis];
    for (const Material& material : problem.materials) {
      if (!material.region.shape) continue;
      for (const double plane : material.region.shape->planes[axis]) {
        const auto next = std::ranges::lower_bound(faces, plane);
        if (next != faces.begin() && next != faces.end() &&
            std::min(*next - plane, plane - next[-1]) > least)
          faces.insert(next, plane);
      }
    }
    if (std::ssize(faces) > grid.cells[axis] + 1) grid.set_faces(axis, std::move(faces));
  }
  return grid;
}

// In a copy of the case, the values that come from files follow its cells as they are divided.
void divide_cells(DiffusionCase& problem, int parts) {
  const Grid finer = with_faces_on_planes(problem).subdivided(parts);
  const auto follow = [&](auto& function) {
    if (!function) return;
    function = [finer, given = problem.grid, coarse = function](const Cell& cell) {
      return coarse(given.cells_touching(finer.centre(cell)).lo);
    };
  };
  const auto follow_boundary = [&](BoundaryCondition& boundary) {
    for (Value* value : {&boundary.outside, &boundary.flux, &boundary.convection})
      follow(value->by_cell);
  };
  follow(problem.label_at);
  follow(problem.initial.by_cell);
  for (BoundaryCondition& side : problem.sides) follow_boundary(side);
  for (Material& material : problem.materials) {
    follow(material.region.test);
    follow(material.source.by_cell);
    if (material.conductivity_field) follow(material.conductivity_field->by_cell);
    if (material.boundary) follow_boundary(*material.boundary);
  }
  problem.grid = finer;
}

}  // namespace

Grid lay_grid(const DiffusionCase& problem, const Laying& laying) {
  Grid grid = problem.grid;
  const std::array<AxisNeeds, 3> needs = needs_of(problem, laying.horizon);
  std::vector<std::vector<Interval>> axes;
  double cells = 1;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    int count = 0;
    for (const Interval& interval :
         axes.emplace_back(intervals_of(needs[axis], grid.origin[axis], grid.size[axis])))
      count += interval.count(1);
    cells *= count;
  }
  // In eighths, so that no machine's rounding of the root matters.
  const double density = std::max(
      std::round(8 * std::pow(fewest_cells[grid.dimensions - 1] / cells, 1.0 / grid.dimensions)) /
          8,
      1.0);

  for (int axis = 0; axis < grid.dimensions; ++axis) {
    std::vector<double> faces;
    for (const Interval& interval : axes[axis]) {
      const int count = interval.count(density) * laying.refinement;
      for (int n = 0; n < count; ++n) faces.push_back(interval.place_at(1.0 * n / count));
    }
    faces.push_back(axes[axis].back().places.back());
    grid.set_faces(axis, std::move(faces));
  }
  // The next grid is laid from these, so they must not drift.
  grid.size = problem.grid.size;
  return grid;
}

std::unique_ptr<ModelCase> DiffusionCase::refined(const Laying& wanted) const {
  auto finer = std::make_unique<DiffusionCase>(*this);
  if (laying) {
    finer->grid = lay_grid(*this, wanted);
    finer->laying = wanted;
  } else {
    divide_cells(*finer, wanted.refinement);
  }
  if (!finer->time) return finer;
  // A laid grid's answer comes from its third refinement or a later one.
  const double fineness = laying ? wanted.refinement / 2.0 : wanted.refinement;
  Time& steps = *finer->time;
  steps.fineness = laying ? fineness / 2 : fineness;
  if (steps.step)
    *steps.step /= steps.scheme == Scheme::explicit_steps ? fineness * fineness : fineness;
  return finer;
}

}  // namespace nijimi::diffusion
