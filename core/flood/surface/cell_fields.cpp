#include "flood/surface/cell_fields.hpp"

#include "model/sampling.hpp"

namespace nijimi::flood {
namespace {

// A file is read only where the terrain has data.
Array<double> sample_domain(const Value& value, const Domain& domain, const Box& box) {
  if (!value.by_cell) return sample_centres(value, domain.problem.grid, box);
  return to_device("nijimi::value::samples", sample_on_host<double>(box, [&](const Cell& cell) {
                     return domain.cells.counts(cell) ? value.by_cell(cell) : NAN;
                   }));
}

}  // namespace

void set_cells(const Reals& field, const Value& value, Setting setting, const Domain& domain,
               const SurfaceState& land) {
  const double least = value.floor.least;
  const double most = value.ceiling.most;
  for (const Box& slab : slabs(domain.block(), cells_for_all_threads)) {
    const Array<double> samples = sample_domain(value, domain, slab);
    const auto faulty = reduce_cells<FirstCell>(
        "nijimi::flood::set_cells", slab, KOKKOS_LAMBDA(int i, int j, int k, FirstCell& first) {
          const Count cell = land.terrain.layout.offset(i, j);
          const Count position = slab.position({i, j, k});
          const double sample = samples(position);
          const double ground = land.terrain.ground[cell];
          const bool is_set = setting == Setting::ground      ? FloodCase::is_data(sample)
                              : setting == Setting::with_data ? ground != wall_height
                              : setting == Setting::in_moving_water
                                  ? land.water.depth[cell] > still_depth
                                  : ground < wall_height;
          if (!is_set) return;
          field.set(cell,
                    setting == Setting::depth_to_level ? greater(sample - ground, 0.0) : sample);
          if (!std::isfinite(sample) || sample < least || sample > most) first.join({position});
        });
    if (faulty.is_found()) value.in_cell(domain.problem.grid, slab.cell_at(faulty.position), 0);
  }
}

void download_land(const Reals& field, const SurfaceState& land, const Box& box,
                   std::span<double> values) {
  const auto dense = uninitialised_array<double>("nijimi::field::dense", box.count());
  for_each_cell(
      "nijimi::flood::gather", box, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = land.terrain.layout.offset(i, j);
        dense(box.position({i, j, k})) = land.is_land(cell) ? field[cell] : NAN;
      });
  Kokkos::deep_copy(HostSpan<double>(values.data(), box.count()), dense);
}

void upload_land(std::span<const double> values, double in_gaps, const Box& box,
                 const SurfaceState& land, const Reals& field) {
  const auto dense = uninitialised_array<double>("nijimi::field::dense", box.count());
  Kokkos::deep_copy(dense, HostSpan<const double>(values.data(), box.count()));
  for_each_cell(
      "nijimi::flood::scatter", box, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = land.terrain.layout.offset(i, j);
        const double value = dense(box.position({i, j, k}));
        if (land.is_land(cell)) field.set(cell, std::isnan(value) ? in_gaps : value);
      });
}

}  // namespace nijimi::flood
