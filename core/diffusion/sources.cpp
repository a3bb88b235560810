#include "diffusion/sources.hpp"

namespace nijimi::diffusion {

Sources::Sources(const DiffusionCase& problem, const Layout& layout, const Painting& painting)
    : case_(problem), cells_in_block_(painting.cells_in_block), by_material_(by_material_at(0)) {
  device_.by_material = to_device("nijimi::sources::by_material", by_material_);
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

  if (device_.by_cell.exists()) sample_cells(painting.material, 0);
}

void Sources::set_time(double time) {
  if (materials_vary_) {
    by_material_ = by_material_at(time);
    copy_to_device(device_.by_material, by_material_);
  }
  if (!material_.empty()) sample_cells(material_, time);
}

std::vector<double> Sources::by_material_at(double time) const {
  std::vector<double> values(case_.materials.size() + 1);
  for (std::size_t n = 0; n < case_.materials.size(); ++n) {
    const Value& source = case_.materials[n].source;
    if (!source.varies_in_space) values[n] = source.at(case_.grid, {}, {}, time);
  }
  return values;
}

Flows Sources::total_with(const std::vector<double>& by_material) const {
  Flows total;
  for (std::size_t n = 0; n < cells_in_block_.size(); ++n)
    total.add(by_material[n] * cells_in_block_[n]);
  total.join(cell_total_);
  return total;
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
