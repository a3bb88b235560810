#pragma once

// Values at the centres of cells, at time 0. Formulas run on the device.

#include "base/sum.hpp"
#include "case/value.hpp"
#include "grid/field.hpp"
#include "parallel/host_threads.hpp"

namespace nijimi {

// A formula's instructions in the device's memory.
struct DeviceFormula {
  Array<formula::Instruction> instructions;
  formula::Program program;

  explicit DeviceFormula(const formula::Formula& formula)
      : instructions(to_device("nijimi::formula::instructions", formula.instructions())),
        program(formula.program()) {
    program.instructions = instructions.data();
  }
};

// In the order of Box::position, and unchecked. The box may reach round periodic sides.
Array<double> sample_centres(const Value& value, const Grid& grid, const Box& cells);

// Sets each cell of a box for which takes(offset) holds to the value there, less `reference`.
// Refuses a value that will not do in any of them.
template <class Real, class Takes>
void set_from_centres(const Field<Real>& field, const Value& value, const Grid& grid,
                      const Box& cells, const Takes& takes, double reference = 0) {
  const double least = value.floor.least;
  const double most = value.ceiling.most;
  for (const Box& slab : slabs(cells, cells_for_all_threads)) {
    const Array<double> samples = sample_centres(value, grid, slab);
    const auto faulty = reduce_cells<FirstCell>(
        "nijimi::value::set", slab, KOKKOS_LAMBDA(int i, int j, int k, FirstCell& first) {
          const Count cell = field.layout.offset(i, j, k);
          if (!takes(cell)) return;
          const Count position = slab.position({i, j, k});
          const double sample = samples(position);
          field[cell] = static_cast<Real>(sample - reference);
          if (!std::isfinite(sample) || sample < least || sample > most) first.join({position});
        });
    if (faulty.is_found()) value.in_cell(grid, grid.wrapped(slab.cell_at(faulty.position)), 0);
  }
}

}  // namespace nijimi
