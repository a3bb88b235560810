#include "diffusion/medium.hpp"

namespace nijimi::diffusion {
namespace {

// The cells of the block, and those that touch it.
Box with_neighbours(const Layout& layout) {
  return layout.block.grown({1, 1, 1}).clipped(layout.stored);
}

double largest_conductivity(const std::vector<TablePoint>& table) {
  double largest = 0;
  for (const TablePoint& point : table) largest = std::max(largest, point.conductivity);
  return largest;
}

}  // namespace

Medium::Medium(const DiffusionCase& problem, const Layout& layout, const Painting& painting)
    : dimensions(problem.grid.dimensions), material("nijimi::diffusion::material", layout) {
  const Grid& grid = problem.grid;
  for (int axis = 0; axis < 3; ++axis) {
    per_spacing_squared[axis] = 1 / (grid.spacing(axis) * grid.spacing(axis));
  }
  copy_to_device(material.values, painting.material);

  std::vector<Substance> list;
  std::vector<TablePoint> points;
  std::vector<double> largest;
  bool any_varies = false;
  for (const Material& each : problem.materials) {
    const auto& table = each.conductivity_table;
    list.push_back(
        each.exterior
            ? Substance{}
            : Substance{each.conductivity, each.capacity, !each.has_constant_conductivity(),
                        static_cast<int>(points.size()), static_cast<int>(table.size())});
    points.insert(points.end(), table.begin(), table.end());
    largest.push_back(largest_conductivity(table));
    any_varies = any_varies || list.back().varies;
  }
  list.emplace_back();
  substances = to_device("nijimi::diffusion::substances", list);
  tables = to_device("nijimi::diffusion::tables", points);
  if (!any_varies) return;

  varying_conductivity = Field<double>("nijimi::diffusion::conductivity", layout);
  fill_from_host(varying_conductivity, with_neighbours(layout).clipped(grid.walled_box()),
                 [&](const Cell& cell) {
                   const int index = painting.material[layout.offset(cell)];
                   const auto& field = problem.materials[index].conductivity_field;
                   return field ? field->in_cell(grid, grid.wrapped(cell), 0) : largest[index];
                 });
}

template <class Real>
void Medium::follow(const Field<Real>& u) const {
  if (tables.size() == 0) return;
  const Medium medium = *this;
  for_each_cell(
      "nijimi::diffusion::follow_tables", with_neighbours(u.layout),
      KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = u.layout.offset(i, j, k);
        const Substance& own = medium.substance(cell);
        if (own.table_rows == 0) return;
        medium.varying_conductivity[cell] =
            look_up(&medium.tables(own.table_first), own.table_rows, u[cell]);
      });
}

template void Medium::follow(const Field<float>&) const;
template void Medium::follow(const Field<double>&) const;

}  // namespace nijimi::diffusion
