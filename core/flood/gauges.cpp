#include "flood/gauges.hpp"

namespace nijimi::flood {

Gauges::Gauges(const Domain& domain, WatchedCells& watched)
    : peaks(domain.problem.probes.size()), peak_times(peaks), domain_(domain), watched_(watched) {
  const FloodCase& problem = domain.problem;
  for (std::size_t n = 0; n < problem.probes.size(); ++n) {
    const Probe& probe = problem.probes[n];
    Site& site = sites_.emplace_back();
    if (const auto reach = problem.probe_reaches.at(n)) {
      const double along = domain.rivers.along(*reach, probe);
      site.link = domain.rivers.link_at(*reach, along);
      site.pool = domain.rivers.pool_at(*reach, along);
      continue;
    }
    domain.land_at(probe.at, probe.origin + ": " + probe.name, "give it a reach");
    visit_cells(problem.grid.cells_touching(probe.at), [&](const Cell& cell) {
      if (!domain.is_land(cell)) return;
      site.cells.push_back(cell);
      site.watched.push_back(watched.add(cell));
    });
  }
}

Gauges::Mean Gauges::mean_at(const Site& site) const {
  const auto count = static_cast<double>(site.watched.size());
  Mean mean;
  for (const int cell : site.watched) {
    const auto [depth, u, v] = watched_.water(cell);

    mean.depth += depth / count;
    mean.speed += std::sqrt(u * u + v * v) / count;
  }
  return mean;
}

void Gauges::note_peaks(double time) {
  for (std::size_t n = 0; n < sites_.size(); ++n) {
    const double depth = mean_at(sites_[n]).depth;
    if (depth <= peaks[n]) continue;
    peaks[n] = depth;
    peak_times[n] = time;
  }
}

void Gauges::take_peaks_from(const std::function<double(const Cell&)>& max_depth) {
  for (std::size_t n = 0; n < sites_.size(); ++n) {
    peaks[n] = 0;
    for (const Cell& cell : sites_[n].cells)
      peaks[n] += max_depth(cell) / static_cast<double>(sites_[n].cells.size());
    peak_times[n] = NAN;
  }
}

Readings Gauges::read_present(const Rivers& rivers, const std::vector<double>& discharges) const {
  const FloodCase& problem = domain_.problem;
  const std::vector<double> levels = rivers.on_host("river_level");

  const auto depth_in = [&](int pool) {
    return levels[pool] - domain_.rivers.storage(pool).bottom();
  };
  Readings readings;
  for (std::size_t n = 0; n < sites_.size(); ++n) {
    const Site& site = sites_[n];
    const std::string& name = problem.probes[n].name;
    if (site.cells.empty()) {
      readings.add("PROBE." + name, depth_in(site.pool));
      readings.add("LEVEL." + name, problem.level_if_wet(levels[site.pool], depth_in(site.pool)));
      readings.add("DISCHARGE." + name, discharges[site.link]);
      continue;
    }
    // Beside a bank or a wall, the ground of the dry cell is no part of the level.
    double sum = 0;
    double wet_cells = 0;
    for (const int cell : site.watched) {
      const double level =
          problem.level_if_wet(watched_.ground(cell) + watched_.depth(cell), watched_.depth(cell));
      if (std::isnan(level)) continue;
      sum += level;
      ++wet_cells;
    }
    readings.add("PROBE." + name, mean_at(site).depth);
    readings.add("LEVEL." + name, wet_cells > 0 ? sum / wet_cells : NAN);
  }
  for (int node = 0; node < std::ssize(problem.nodes); ++node)
    readings.add("LEVEL." + problem.nodes[node].name,
                 problem.level_if_wet(levels[node], depth_in(node)));
  for (std::size_t reach = 0; reach < problem.reaches.size(); ++reach) {
    const Span links = domain_.rivers.reach_links[reach];
    readings.add("DISCHARGE." + problem.reaches[reach].name,
                 discharges[links.first + links.count - 1]);
  }
  return readings;
}

Readings Gauges::read_speeds_and_peaks(const Rivers& rivers) const {
  const FloodCase& problem = domain_.problem;
  const std::vector<double> speeds = rivers.on_host("river_speed");
  const std::vector<double> river_peaks = rivers.on_host("river_max_depth");
  const std::vector<double> river_times = rivers.on_host("river_peak_time");
  Readings readings;
  for (std::size_t n = 0; n < sites_.size(); ++n) {
    const Site& site = sites_[n];
    const std::string& name = problem.probes[n].name;
    const bool is_river = site.cells.empty();
    const double peak = is_river ? river_peaks[site.pool] : peaks[n];
    const double time = is_river ? river_times[site.pool] : peak_times[n];
    readings.add("SPEED." + name, is_river ? speeds[site.pool] : mean_at(site).speed);
    readings.add("PEAK." + name, peak);
    readings.add("PEAK_TIME." + name, peak > 0 ? time : NAN);
  }
  return readings;
}

}  // namespace nijimi::flood
