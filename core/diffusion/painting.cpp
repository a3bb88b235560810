#include "diffusion/painting.hpp"

#include "base/error.hpp"
#include "parallel/ranks.hpp"

namespace nijimi::diffusion {

Painting::Painting(const Case& problem, const Layout& layout)
    : material(layout.size, static_cast<std::uint8_t>(problem.materials.size())),
      cells_in_block(problem.materials.size()) {
  const Grid& grid = problem.grid;
  const Box painted = layout.block.grown(grid.margin(1)).clipped(grid.walled_box());
  const bool is_plain = problem.materials.size() == 1 && !problem.materials[0].region.label;
  visit_cells(layer_at(painted, 0), [&](const Cell& row) {
    std::uint8_t* cells = &material[layout.offset(row)];
    std::fill_n(cells, painted.extent(0), 0);
    for (int i = 0; i < painted.extent(0) && !is_plain; ++i) {
      const Cell cell = shifted(row, 0, i);
      cells[i] = problem.material_at(grid.wrapped(cell));
      if (layout.block.contains(cell)) ++cells_in_block[cells[i]];
    }
  });
  if (is_plain) cells_in_block[0] = static_cast<double>(layout.block.count());

  std::vector<double> cells = cells_in_block;
  ranks::sum(cells);
  bool has_solid = false;
  for (std::size_t n = 0; n < cells.size(); ++n) {
    const Material& painter = problem.materials[n];
    if (n > 0 && cells[n] == 0) {
      throw InputError(painter.origin + ": " + painter.name +
                       " covers no cell: no cell's centre is in it, or later materials hide it");
    }
    has_solid = has_solid || (cells[n] > 0 && !painter.exterior);
  }
  if (!has_solid) {
    throw InputError(problem.materials[0].origin + ": every cell is held or ambient");
  }
}

}  // namespace nijimi::diffusion
