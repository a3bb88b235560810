#include "model/sampling.hpp"

#include "grid/device_geometry.hpp"

namespace nijimi {

Array<double> sample_centres(const Value& value, const Grid& grid, const Box& cells) {
  const char* label = "nijimi::value::samples";
  if (value.by_cell) {
    const bool wraps = cells.clipped(grid.box()) != cells;
    return to_device(label, sample_on_host<double>(cells, [&](const Cell& cell) {
                       return value.by_cell(wraps ? grid.wrapped(cell) : cell);
                     }));
  }

  auto samples = uninitialised_array<double>(label, cells.count());
  if (!value.formula) {
    fill(samples, value.unchecked({}, {}, 0));
    return samples;
  }
  const DeviceFormula on_device(*value.formula);
  const formula::Program program = on_device.program;
  constexpr int run = (NIJIMI_ON_HOST ? 8 : 1) * formula::batch_size;
  const Box runs = cells.with_range(0, 0, divide_up(cells.extent(0), run));
  const DeviceGeometry faces(grid);
  const Geometry geometry = faces.geometry;
  for_each_costly_index(
      "nijimi::formula::centres", runs.count(), KOKKOS_LAMBDA(Count n) {
        Cell first = runs.cell_at(n);
        first[0] = cells.lo[0] + first[0] * run;
        const Point row = geometry.centre(geometry.wrapped(first));
        const Count position = cells.position(first);
        formula::evaluate_each(
            program, std::min(int{run}, cells.hi[0] - first[0]),
            [&](int m) {
              const int i =
                  geometry.periodic[0] ? wrap(first[0] + m, geometry.cells[0]) : first[0] + m;
              return formula::Event{geometry.coordinate(0, i + 0.5), row[1], row[2], 0};
            },
            [&](int m, double sample) { samples(position + m) = sample; });
      });
  Kokkos::fence();  // the instructions are about to go
  return samples;
}

}  // namespace nijimi
