#include "flood/surface/areal_source.hpp"

#include "flood/surface/cell_fields.hpp"

namespace nijimi::flood {
namespace {

double count_data(const Terrain& terrain) {
  return reduce_cells<Moments>(
             "nijimi::flood::count_cells", terrain.layout.block,
             KOKKOS_LAMBDA(int i, int j, int /*k*/, Moments& count) {
               count.add(terrain.ground[terrain.layout.offset(i, j)] != wall_height ? 1 : 0);
             })
      .sum;
}

void clear_cells(const Terrain& terrain, const Box& box, double* field) {
  for_each_cell(
      "nijimi::field::clear", box, KOKKOS_LAMBDA(int i, int j, int /*k*/) {
        if (terrain.layout.stores(i, j)) field[terrain.layout.offset(i, j)] = 0;
      });
}

void add_term(const Terrain& terrain, const TermMeans& term, double* field) {
  for_each_cell(
      "nijimi::formula::add_term", term.support, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = terrain.layout.offset(i, j);
        if (terrain.ground[cell] != wall_height) field[cell] += term(i, j, k);
      });
}

// Raises to 0 any mean that is below it.
MeansTotal total_over(const Terrain& terrain, const Box& box, double* field) {
  return reduce_cells<MeansTotal>(
      "nijimi::flood::source_total", box, KOKKOS_LAMBDA(int i, int j, int k, MeansTotal& total) {
        double& mean = field[terrain.layout.offset(i, j)];
        if (mean < 0 || !std::isfinite(mean)) total.lowest.add(mean, box.position({i, j, k}));
        if (mean < 0) mean = 0;
        total.sum.add(mean);
        total.highest = greater(total.highest, mean);
      });
}

}  // namespace

ArealSource::ArealSource(const Domain& domain, const SurfaceState& land, const Value& value,
                         const std::optional<RainFrames>& frames)
    : domain_(domain), terrain_(land.terrain), value_(value) {
  if (!value.varies_in_space && !frames) {
    if (!value.is_zero()) cell_count_ = count_data(terrain_);
    return;
  }
  by_cell_ = zeroed_array<double>("nijimi::flood::rate", domain.cells.stored_cells());
  if (frames) {
    frames_.emplace(domain, *frames);
    cells_ = domain.block();
    return;
  }
  if (!value.formula) {
    set_cells({by_cell_.data()}, value, Setting::with_data, domain, land);
    cells_ = domain.block();
    add_up({});
    return;
  }
  const FloodCase& problem = domain.problem;
  const auto covers = [&](const Cell& cell) { return problem.has_data(cell); };
  means_.emplace(problem, value, CellMeans::Reach{problem.grid.box(), no_side, covers},
                 domain.block());
  if (!value.varies_in_time) set_field({});
}

void ArealSource::set_time(const Period& step) {
  if (frames_ && frames_->update(step.middle(), by_cell_)) add_up(step);
  if (value_.varies_in_space_and_time()) set_field(step);
  if (frames_ || value_.varies_in_space) return;
  highest_ = everywhere_ = value_.mean(domain_.problem.grid, step);
  sum_ = highest_ * cell_count_;
}

void ArealSource::set_field(const Period& step) {
  if (!means_) return;
  clear_cells(terrain_, std::exchange(cells_, {}), by_cell_.data());
  means_->visit_terms(step, [&](const TermMeans& term) {
    add_term(terrain_, term, by_cell_.data());
    cells_ = cells_.joined(term.support);
  });
  add_up(step);
}

void ArealSource::add_up(const Period& step) {
  const MeansTotal total = total_over(terrain_, cells_, by_cell_.data());
  if (total.lowest.is_below(0)) {
    const Grid& grid = domain_.problem.grid;
    const Cell cell = cells_.cell_at(total.lowest.position);
    value_.answer_for(pick(by_cell_, {domain_.cells.layout().offset(cell)})[0], grid, cell,
                      grid.centre(cell), step);
  }
  highest_ = total.highest;
  sum_ = total.sum.net;
}

}  // namespace nijimi::flood
