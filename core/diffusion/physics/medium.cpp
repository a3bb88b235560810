#include "diffusion/physics/medium.hpp"

#include "model/sampling.hpp"

namespace nijimi::diffusion {
namespace {

IrregularCells irregular_cells_of(const CutPlan& plan, const Layout& layout) {
  const auto number = zeroed_array<int>("nijimi::diffusion::irregular_numbers", layout.size);
  const auto cells = to_device("nijimi::diffusion::irregular_cells", plan.cells);
  for_each_index(
      "nijimi::diffusion::number_irregular", std::ssize(cells),
      KOKKOS_LAMBDA(Count n) { number(cells(n).offset) = static_cast<int>(n + 1); });
  return {number, cells, to_device("nijimi::diffusion::links", plan.links),
          to_device("nijimi::diffusion::shares", plan.shares), plan.own_count};
}

}  // namespace

Medium::Medium(const DiffusionCase& problem, const Layout& layout, const Halo& halo,
               const MaterialMap& material_map, double reference)
    : dimensions(problem.grid.dimensions), sizes(problem.grid, layout) {
  const Grid& grid = problem.grid;
  for (int axis = 0; axis < 3; ++axis) {
    per_spacing_squared[axis] = 1 / (grid.spacing(axis) * grid.spacing(axis));
  }
  const Field<std::uint8_t> indices("nijimi::diffusion::material", layout);
  copy_to_device(indices.values, material_map.material);
  halo.fill(indices);
  material = indices;
  if (material_map.has_irregular_cells) irregular = irregular_cells_of(material_map.cuts, layout);

  Field<double> conductivities;
  std::vector<TablePiece> capacity_pieces;
  std::vector<MaterialProperties> list;
  std::vector<TablePiece> pieces;
  for (const Material& each : problem.materials) {
    MaterialProperties& properties = list.emplace_back();
    if (each.boundary) continue;
    const auto own = pieces_of(each.conductivity_table, reference);
    const auto capacities = capacity_pieces_of(each, reference);
    properties = {each.conductivity,
                  each.capacity,
                  each.conductivity_field.has_value(),
                  static_cast<int>(pieces.size()),
                  static_cast<int>(own.size()),
                  static_cast<int>(capacity_pieces.size()),
                  static_cast<int>(capacities.size())};
    capacity_pieces.insert(capacity_pieces.end(), capacities.begin(), capacities.end());
    pieces.insert(pieces.end(), own.begin(), own.end());
    if (!each.conductivity_field) continue;

    if (!conductivities.exists())
      conductivities = Field<double>("nijimi::diffusion::conductivity", layout);
    const auto index = static_cast<int>(list.size()) - 1;
    set_from_centres(conductivities, *each.conductivity_field, grid, layout.block,
                     IsMaterial{material, irregular, index});
  }
  list.emplace_back();
  if (conductivities.exists()) {
    put(material_map.cuts.host_conductivities, material_map.cuts.own_offsets(),
        conductivities.values);
    halo.fill(conductivities);
  }
  varying_conductivity = conductivities;
  materials = to_device("nijimi::diffusion::materials", list);
  tables = to_device("nijimi::diffusion::tables", pieces);
  capacity_tables = to_device("nijimi::diffusion::capacity_tables", capacity_pieces);
}

}  // namespace nijimi::diffusion
