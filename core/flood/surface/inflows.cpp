#include "flood/surface/inflows.hpp"

#include <numeric>

namespace nijimi::flood {
namespace {

// The first share of each cell does all of that cell's, so no two threads write one cell.
void pour_shares(const SurfaceState& land, const Array<const Inflows::Share>& shares,
                 const double* discharges, double dt) {
  const Count count = std::ssize(shares);
  for_each_index(
      "nijimi::flood::inflows", count, KOKKOS_LAMBDA(Count first) {
        const Count cell = shares(first).cell;
        if (first > 0 && shares(first - 1).cell == cell) return;
        double discharge = 0;
        for (Count n = first; n < count && shares(n).cell == cell; ++n)
          discharge += discharges[shares(n).source] * shares(n).part;
        land.pour(cell, discharge * dt);
      });
}

std::vector<Cell> inflow_cells(const Domain& domain, const Inflow& inflow) {
  const Grid& grid = domain.problem.grid;
  const std::string subject = inflow.origin + ": " + inflow.name;
  if (!inflow.lines.empty()) {
    std::vector<Cell> cells = cells_along(inflow.lines, grid);
    std::erase_if(cells, [&](const Cell& cell) { return !domain.is_land(cell); });
    if (cells.empty()) throw InputError(subject + " crosses no land");
    return cells;
  }
  const Point& at = inflow.at;
  const Cell home = domain.land_at(at, subject, "give a node there a discharge");
  std::vector<Cell> cells{home};
  const double r = inflow.radius;
  visit_cells(
      grid.cells_between({at[0] - r, at[1] - r, 0}, {at[0] + r, at[1] + r, 0}),
      [&](const Cell& cell) {
        if (cell != home && distance_in_plan(grid.centre(cell), at) <= r && domain.is_land(cell))
          cells.push_back(cell);
      });
  return cells;
}

}  // namespace

Inflows::Inflows(const Domain& domain, std::vector<Cell>& fed_cells)
    : case_(domain.problem), discharges_("nijimi::flood::discharges", case_.inflows.size()) {
  std::vector<Share> shares;
  for (const Inflow& inflow : case_.inflows) {
    const std::vector<Cell> cells = inflow_cells(domain, inflow);
    const auto source = static_cast<int>(cell_counts_.size());
    const double count = cell_counts_.emplace_back(cells.size());
    for (const Cell& cell : cells) {
      fed_cells.push_back(cell);
      if (domain.block().contains(cell))
        shares.push_back({domain.cells.layout().offset(cell), source, 1 / count});
    }
  }
  std::ranges::stable_sort(shares, {}, &Share::cell);
  shares_ = to_device("nijimi::flood::inflow_shares", shares);
}

void Inflows::set_time(const Period& step) {
  for (std::size_t n = 0; n < discharges_.size(); ++n)
    discharges_(n) = case_.inflows[n].discharge.mean(case_.grid, step);
}

// Inflows may overlap, so their rates of rise are added as if all shared a cell.
CflLimit Inflows::cfl_limit(const SurfaceState& land) const {
  double rise_rate = 0;
  for (std::size_t n = 0; n < discharges_.size(); ++n)
    rise_rate += discharges_(n) / (cell_counts_[n] * land.cell_area);
  CflLimit limit;
  limit.add(0, rise_rate, land.wave_distance);
  return limit;
}

double Inflows::pour(const SurfaceState& land, double dt) const {
  pour_shares(land, shares_, discharges_.data(), dt);
  return dt * std::accumulate(discharges_.data(), discharges_.data() + discharges_.size(), 0.0);
}

}  // namespace nijimi::flood
