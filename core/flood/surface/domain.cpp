#include "flood/surface/domain.hpp"

#include "model/sampling.hpp"

namespace nijimi::flood {
namespace {

HostArray<bool> data_mask(const FloodCase& problem, const Box& box) {
  if (problem.elevation.by_cell) {
    return sample_on_host<bool>(
        box, [&](const Cell& cell) { return FloodCase::is_data(problem.elevation.by_cell(cell)); });
  }
  const std::vector<double> ground = to_host(sample_centres(problem.elevation, problem.grid, box));
  return sample_on_host<bool>(
      box, [&](const Cell& cell) { return FloodCase::is_data(ground[box.position(cell)]); });
}

// Counting the cells of a vast grid takes long, so a sample of them gets the first word.
SparseGrid::Mask checked_mask(const FloodCase& problem, const Context& context,
                              double bytes_per_cell) {
  constexpr int across = 32;
  const Grid& grid = problem.grid;
  if (grid.box().count() > Count{1} << 26) {
    double found = 0;
    visit_cells({{}, {across, across, 1}}, [&](const Cell& sample) {
      const auto index = [&](int axis) {
        return static_cast<int>((sample[axis] + 0.5) / across * grid.cells[axis]);
      };
      found += problem.has_data({index(0), index(1), 0}) ? 1 : 0;
    });
    const double least_per_cell = std::max(found / (across * across) * bytes_per_cell / 2, 0.375);
    context.require_memory(
        least_per_cell * static_cast<double>(grid.box().count()) / context.ranks.count(),
        ModelRun::job_name(grid));
  }
  return [&problem](const Box& box) { return data_mask(problem, box); };
}

}  // namespace

Domain::Domain(const FloodCase& flood, const Context& context, double bytes_per_cell)
    : problem(flood),
      rivers(flood),
      cells(context.ranks, flood.grid, checked_mask(flood, context, bytes_per_cell)) {
  if (ranks().max(static_cast<double>(cells.stored_cells())) == SparseLayout::strip)
    throw InputError(problem.elevation.origin + ": no cell has data");
}

Cell Domain::land_at(const Point& point, const std::string& subject,
                     const std::string& in_a_river) const {
  std::optional<Cell> found;
  const bool is_between_banks = rivers.place_of(point).has_value();
  bool is_in_channel = is_between_banks;
  visit_cells(problem.grid.cells_touching(point), [&](const Cell& cell) {
    if (!found && is_land(cell)) found = cell;
    is_in_channel = is_in_channel || rivers.pool_in(cell);
  });
  if (found && !is_between_banks) return *found;
  throw InputError(subject + (is_in_channel ? " is in a river's channel; " + in_a_river
                                            : " is on a cell without data"));
}

}  // namespace nijimi::flood
