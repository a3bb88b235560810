#include "diffusion/sources.hpp"

namespace nijimi::diffusion {

Sources::Sources(const DiffusionCase& problem, const Layout& layout, const Painting& painting)
    : case_(problem), cells_in_block_(painting.cells_in_block) {
  device_.by_material = Array<double>("nijimi::sources::by_material", problem.materials.size());
  for (const Material& material : problem.materials) {
    const Value& source = material.source;
    if (!source.varies_in_space) {
      materials_vary_ = materials_vary_ || source.varies_in_time;
      continue;
    }
    if (!device_.by_cell.exists())
      device_.by_cell = Field<double>("nijimi::sources::by_cell", layout);
    if (source.varies_in_time && material_.empty()) material_ = painting.material;
  }
  sample_materials(0);
  if (device_.by_cell.exists()) sample_cells(painting.material, 0);
}

void Sources::set_time(double time) {
  if (materials_vary_) sample_materials(time);
  if (!material_.empty()) sample_cells(material_, time);
}

void Sources::sample_materials(double time) {
  std::vector<double> values;
  material_total_ = {};
  for (std::size_t n = 0; n < case_.materials.size(); ++n) {
    const Value& source = case_.materials[n].source;
    values.push_back(source.varies_in_space ? 0 : source.at(case_.grid, {}, {}, time));
    material_total_.add(values.back() * cells_in_block_[n]);
  }
  copy_to_device(device_.by_material, values);
}

void Sources::sample_cells(const std::vector<std::uint8_t>& material, double time) {
  const Layout& layout = device_.by_cell.layout;
  CompensatedSum net;
  double gross = 0;
  fill_from_host(device_.by_cell, layout.block, [&](const Cell& cell) {
    const Value& source = case_.materials[material[layout.offset(cell)]].source;
    const double value = source.varies_in_space ? source.in_cell(case_.grid, cell, time) : 0;
    net.add(value);
    gross += std::abs(value);
    return value;
  });
  cell_total_ = {net.value(), gross};
}

}  // namespace nijimi::diffusion
