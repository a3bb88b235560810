// Linear between a cell's centre and the values on its faces, edges and corners, which are the ones
// that make the flow continuous.

#include "diffusion/readings/probe.hpp"

namespace nijimi::diffusion {
namespace {

struct Mean {
  double sum = 0;
  double weight = 0;

  void add(double value, double its_weight) {
    sum += value * its_weight;
    weight += its_weight;
  }
};

bool has(unsigned axes, int axis) { return (axes >> axis & 1U) != 0; }

class RegularProbe : public PointProbe {
 public:
  RegularProbe(const DiffusionCase& problem, const Point& at);

  Box cells() const override { return cells_; }
  double value(std::span<const double> u, double time) const override;

 private:
  const Material* material_in(const Cell& cell) const;
  const BoundaryCondition* boundary_in(const Cell& cell, int side) const;
  Conductor conductor(const Cell& cell, int axis) const;
  double node_value(unsigned axes, std::span<const double> u, double time) const;

  const DiffusionCase& case_;
  Point at_;
  Cell home_{};
  Cell toward_{};  // −1 or 1: the way from the home cell's centre to the point
  Point reach_{};  // how far that way, from 0 at the centre to 1 on the face
  Box cells_;
  std::vector<const Material*> materials_;       // by cell; null beyond a wall
  std::vector<std::vector<TablePiece>> tables_;  // by cell
};

RegularProbe::RegularProbe(const DiffusionCase& problem, const Point& at)
    : case_(problem), at_(at) {
  const Grid& grid = problem.grid;
  const Point place = grid.in_cells(at);
  // On the edge of a held or ambient region, the point belongs to the solid.
  const Box touching = grid.cells_touching(at);
  home_ = touching.lo;
  visit_cells(touching, [&](const Cell& cell) {
    if (!problem.materials[problem.material_at(cell)].boundary) home_ = cell;
  });

  cells_ = Box::around(home_);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double from_centre = place[axis] - (home_[axis] + 0.5);
    toward_[axis] = from_centre < 0 ? -1 : 1;
    reach_[axis] = 2 * std::abs(from_centre);
    (from_centre < 0 ? cells_.lo : cells_.hi)[axis] += toward_[axis];
  }
  visit_cells(cells_, [&](const Cell& cell) {
    const Cell inside = grid.wrapped(cell);
    materials_.push_back(
        grid.box().contains(inside) ? &problem.materials[problem.material_at(inside)] : nullptr);
    tables_.emplace_back();
    if (materials_.back() != nullptr)
      tables_.back() = pieces_of(materials_.back()->conductivity_table, 0);
  });
}

const Material* RegularProbe::material_in(const Cell& cell) const {
  return materials_[cells_.position(cell)];
}

// What a solid cell meets when it looks across `side` into `cell`; null if another solid.
const BoundaryCondition* RegularProbe::boundary_in(const Cell& cell, int side) const {
  const Material* material = material_in(cell);
  if (material == nullptr) return &case_.sides[side];
  return material->boundary ? &*material->boundary : nullptr;
}

Conductor RegularProbe::conductor(const Cell& cell, int axis) const {
  const Material& material = *material_in(cell);
  const auto& field = material.conductivity_field;
  const auto& table = tables_[cells_.position(cell)];
  return {
      field ? field->in_cell(case_.grid, case_.grid.wrapped(cell), 0) : material.conductivity[axis],
      table.data(), static_cast<int>(table.size())};
}

// The value on the home cell's face, edge or corner that lies towards the point along `axes`.
double RegularProbe::node_value(unsigned axes, std::span<const double> u, double time) const {
  const Grid& grid = case_.grid;
  Point node = grid.centre(home_);
  Box around = Box::around(home_);
  for (int axis = 0; axis < 3; ++axis) {
    if (!has(axes, axis)) continue;
    node[axis] += toward_[axis] * grid.width(axis, home_[axis]) / 2;
    around = around.with_range(axis, cells_.lo[axis], cells_.hi[axis]);
  }

  Mean held;
  Mean by_conductivity;
  Mean plain;
  visit_cells(around, [&](const Cell& cell) {
    if (boundary_in(cell, 0) != nullptr) return;
    const double own = u[cells_.position(cell)];
    double estimate = own;
    double weight = 0;
    double nearness = 1;  // of the cell's centre along all those axes, beside a mean cell's
    for (int axis = 0; axis < 3; ++axis) {
      if (!has(axes, axis)) continue;
      const Conductor inside = conductor(cell, axis);
      const double per_half_width = 2 / grid.spacing(axis);
      const int side = 2 * axis + (cell[axis] == around.lo[axis] ? 1 : 0);
      const Cell beyond = across(cell, side);
      const FaceShape shape = FaceShape::of(grid, cell, side);
      nearness *= shape.per_near_width;
      const BoundaryCondition* boundary = boundary_in(beyond, side);
      if (boundary == nullptr) {
        const double face = interface_value(inside, own, conductor(beyond, axis),
                                            u[cells_.position(beyond)], shape);
        weight += per_half_width * inside.mean(own, face);
        continue;
      }
      const FaceCondition condition =
          condition_beside(case_, *boundary, grid.wrapped(cell), side, node, time);
      const double contact =
          condition.contact_with(inside, per_half_width * shape.per_near_width, own);
      weight += contact / shape.per_near_width;
      if (condition.is_dirichlet) held.add(condition.outside, 1);
      if (contact > 0) estimate += condition.through(contact, own).inflow / contact;
    }
    by_conductivity.add(estimate, weight * nearness);
    plain.add(estimate, 1);
  });
  const Mean& mean = held.weight > 0 ? held : by_conductivity.weight > 0 ? by_conductivity : plain;
  return mean.sum / mean.weight;
}

double RegularProbe::value(std::span<const double> u, double time) const {
  if (const BoundaryCondition* region = boundary_in(home_, 0))
    return region->outside.at(case_.grid, home_, at_, time);
  double value = 0;
  for (unsigned axes = 0; axes < 8; ++axes) {
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis)
      weight *= has(axes, axis) ? reach_[axis] : 1 - reach_[axis];
    if (weight > 0) value += weight * node_value(axes, u, time);
  }
  return value;
}

}  // namespace

std::unique_ptr<PointProbe> make_regular_probe(const DiffusionCase& problem, const Point& at) {
  return std::make_unique<RegularProbe>(problem, at);
}

}  // namespace nijimi::diffusion
