#include "diffusion/physics/material_map.hpp"

#include "base/error.hpp"
#include "grid/face_shape.hpp"

namespace nijimi::diffusion {
namespace {

// Whether a region would have any part in the grid if nothing were painted over it.
bool would_show(const DiffusionCase& problem, int index, const LocalGrid& local) {
  DiffusionCase alone = problem;
  alone.materials = {Material(), Material()};
  alone.materials[1].region = problem.materials[index].region;
  const Box cells = problem.bounds_of(index).clipped(local.layout.block);
  bool shows = false;
  if (!cells.empty()) {
    const Mosaic mosaic(alone, cells);
    shows = !mosaic.cut_cells().empty();
    visit_cells(cells, [&](const Cell& cell) { shows = shows || mosaic.material(cell) == 1; });
  }
  return local.ranks.max(shows ? 1 : 0) > 0;
}

// By material, in mean cells, as if no cell were cut.
std::vector<double> nominal_volumes(const DiffusionCase& problem, const Layout& layout,
                                    const HostArray<std::uint8_t>& material, const Box& box) {
  std::vector<double> volumes(problem.materials.size());
  const bool are_equal = problem.grid.has_equal_cells();
  visit_rows(box, [&](const Cell& row) {
    const std::uint8_t* cells = &material[layout.offset(row)];
    for (int i = 0, length = box.extent(0); i < length;) {
      const int own = cells[i];
      const auto is_other = [own](int other) { return other != own; };
      const int run =
          are_equal
              ? static_cast<int>(std::find_if(cells + i, cells + length, is_other) - cells) - i
              : 1;
      volumes[own] += are_equal ? run : relative_volume(problem.grid, shifted(row, 0, i));
      i += run;
    }
  });
  return volumes;
}

}  // namespace

MaterialMap::MaterialMap(const DiffusionCase& problem, const LocalGrid& local)
    : MaterialMap(problem, local, {problem, local.layout.block.grown(problem.grid.margin(2))}) {}

MaterialMap::MaterialMap(const DiffusionCase& problem, const LocalGrid& local, const Mosaic& mosaic)
    : material(local.layout.size, static_cast<std::uint8_t>(problem.materials.size())),
      cuts(problem, mosaic, local.layout),
      has_irregular_cells(local.ranks.max(static_cast<double>(cuts.cells.size())) > 0),
      volumes_in_block(problem.materials.size()) {
  const Grid& grid = problem.grid;
  const Layout& layout = local.layout;
  const Box painted = layout.block.grown(grid.margin(1)).clipped(grid.walled_box());
  for_each_piece_on_host(painted, [&](const Box& piece) {
    visit_rows(piece, [&](const Cell& row) {
      mosaic.copy_row(row, std::span(&material[layout.offset(row)], piece.extent(0)));
    });
  });
  const auto by_piece = map_pieces_on_host(layout.block, [&](const Box& piece) {
    return nominal_volumes(problem, layout, material, piece);
  });
  for (const std::vector<double>& part : by_piece)
    std::ranges::transform(volumes_in_block, part, volumes_in_block.begin(), std::plus());
  for (int n = 0; n < problem.material_count(); ++n)
    volumes_in_block[n] = (volumes_in_block[n] - cuts.nominal_volumes[n]) + cuts.true_volumes[n];
  volumes = volumes_in_block;
  local.ranks.sum(volumes);

  bool has_solid = false;
  for (int n = 0; n < problem.material_count(); ++n) {
    const Material& each = problem.materials[n];
    volumes[n] *= grid.cell_volume();
    has_solid = has_solid || (volumes[n] > 0 && !each.boundary);
    if (n == 0 || volumes[n] > 0) continue;
    if (!would_show(problem, n, local))
      throw InputError(each.origin + ": " + each.name + " covers no part of the grid");
    notes.push_back(each.origin + ": later materials hide all of " + each.name +
                    ", so it has no effect");
  }
  if (!has_solid)
    throw InputError(problem.materials[0].origin + ": every cell is held or ambient, or void");
}

}  // namespace nijimi::diffusion
