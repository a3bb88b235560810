#include "run/save.hpp"

#include "io/npy.hpp"
#include "parallel/ranks.hpp"

namespace nijimi {

void save_field(Model& model, const io::Path& path, int ring) {
  const Grid& grid = model.partition().grid();
  const Cell margin = grid.margin(ring);
  const auto in_file = [&](const Cell& cell) {
    return Cell{cell[0] + margin[0], cell[1] + margin[1], cell[2] + margin[2]};
  };
  const io::NpyLayout layout{grid.dimensions, in_file(in_file(grid.cells)),
                             model.has_single_results()};

  const io::AsideGuard guard(path);
  if (ranks::is_first()) layout.create(io::aside(path));
  ranks::barrier();
  io::File file(io::aside(path), io::File::Mode::update);
  visit_slabs(model, 0, [&](const Box& slab, std::span<const double> values) {
    layout.write(file, {in_file(slab.lo), in_file(slab.hi)}, values);
  });
  file.sync();
  ranks::barrier();
  if (ranks::is_first()) io::put_in_place(path);
}

}  // namespace nijimi
