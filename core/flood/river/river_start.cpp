#include "flood/river/river_start.hpp"

#include "base/error.hpp"

namespace nijimi::flood {
namespace {

// The depths that a result shows between a reach's banks, by pool along it; NaN where it has none.
// A cell was part of this river if the result gives it this bed.
std::vector<double> shown_depths(const FloodCase& problem, const EarlierRun& earlier,
                                 const RiverMap& map, const std::vector<int>& pools) {
  std::vector<double> depths;
  for (const int pool : pools) {
    double& depth = depths.emplace_back(NAN);
    const double bed = map.storage(pool).bottom();
    const Span cells = map.pools[pool].cells;
    for (const Cell& cell : std::span(map.pool_cells).subspan(cells.first, cells.count)) {
      const Point centre = problem.grid.centre(cell);
      if (std::abs(earlier.elevation.unchecked(cell, centre, 0) - bed) < 0.05)
        depth = std::max(earlier.level.unchecked(cell, centre, 0) - bed, 0.0);
    }
  }
  return depths;
}

// Gives each gap the value before it, or else the first there is. Returns whether there is any.
bool fill_gaps(std::vector<double>& values) {
  const auto first = std::ranges::find_if(values, [](double value) { return !std::isnan(value); });
  if (first == values.end()) return false;
  double last = *first;
  for (double& value : values) last = value = std::isnan(value) ? last : value;
  return true;
}

std::vector<double> levels_by_reach(const FloodCase& problem, const RiverMap& map,
                                    std::vector<std::string>& notes) {
  std::vector<double> levels(map.pools.size(), std::numeric_limits<double>::lowest());
  const EarlierRun* earlier =
      problem.earlier_run && problem.earlier_run->had_rivers ? &*problem.earlier_run : nullptr;
  for (std::size_t index = 0; index < problem.reaches.size(); ++index) {
    const Reach& reach = problem.reaches[index];
    const auto links =
        std::span(map.links).subspan(map.reach_links[index].first, map.reach_links[index].count);
    std::vector<int> pools{reach.from};
    std::vector<double> beds{map.sections[links[0].sections.first].bed};
    for (const RiverLink& link : links) {
      pools.push_back(link.pools[1]);
      beds.push_back(map.sections[link.sections.first + link.sections.count - 1].bed);
    }

    std::vector<double> depths =
        earlier != nullptr ? shown_depths(problem, *earlier, map, pools) : std::vector<double>{};
    const bool is_shown = fill_gaps(depths);
    if (earlier != nullptr && !is_shown && !reach.initial_depth) {
      throw InputError(
          earlier->origin + ": the result does not hold the water of the reach " + reach.name +
          "; give that an initial_depth, or start from a finished run with the same rivers");
    }
    if (earlier != nullptr) {
      notes.push_back(earlier->origin +
                      ": the result does not hold the state of these rivers, so " + reach.name +
                      (is_shown ? " starts at rest, at the levels that it shows"
                                : " starts at its initial_depth"));
    }
    for (std::size_t n = 0; n < pools.size(); ++n) {
      const double depth = is_shown ? depths[n] : reach.initial_depth.value_or(0);
      const double bed = is_shown ? map.storage(pools[n]).bottom() : beds[n];
      if (depth > 0) levels[pools[n]] = std::max(levels[pools[n]], bed + depth);
    }
  }
  return levels;
}

}  // namespace

double layout_mark(const RiverMap& map) {
  double mark = 0;
  double weight = 0;
  for (const Point& place : map.pool_places) mark += ++weight * (1 + place[0] + 0.75 * place[1]);
  return mark;
}

RiverStart::RiverStart(const FloodCase& problem, const RiverMap& map,
                       std::vector<std::string>& notes)
    : velocities(map.links.size()), discharges(map.links.size()) {
  const auto stored = [&](const std::string& name) {
    const bool has_it = problem.earlier_run && problem.earlier_run->end_state.contains(name);
    return has_it ? problem.earlier_run->end_state.at(name) : std::vector<double>{};
  };
  std::vector<double> levels = stored("river_level");
  if (stored("river_layout") == std::vector{layout_mark(map)} &&
      levels.size() == map.pools.size() && stored("river_velocity").size() == map.links.size() &&
      stored("river_discharge").size() == map.links.size()) {
    velocities = stored("river_velocity");
    discharges = stored("river_discharge");
  } else {
    levels = levels_by_reach(problem, map, notes);
  }
  for (int pool = 0; pool < std::ssize(map.pools); ++pool) {
    if (map.pools[pool].kind == RiverNode::Kind::level)
      levels[pool] = problem.nodes[pool].value.at(problem.grid, {}, {}, 0);
    volumes.push_back(map.storage(pool).at(levels[pool]).integral);
  }
}

}  // namespace nijimi::flood
