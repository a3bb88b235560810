#include "flood/flood.hpp"

#include "flood/surface/cell_fields.hpp"

namespace nijimi::flood {
namespace {

std::vector<Forcing> forcings_of(const FloodCase& problem) {
  const Box cells = problem.grid.box();
  std::vector<Forcing> forcings{{&problem.rain, false, cells},
                                {&problem.infiltration, false, cells}};
  for (const Inflow& inflow : problem.inflows)
    forcings.push_back({&inflow.discharge, false, cells});
  for (const Edge& edge : problem.edges)
    forcings.push_back({&edge.value, edge.kind == Edge::Kind::level, cells, edge.side});
  for (const RiverNode& node : problem.nodes)
    forcings.push_back({&node.value, node.kind == RiverNode::Kind::level, cells});
  return forcings;
}

}  // namespace

Flood::Flood(const Domain& domain, Works& works, const Method& method)
    : domain_(domain),
      works_(works),
      course_(domain.problem, forcings_of(domain.problem)),
      surface_(domain, method),
      rain_(domain, surface_.state(), domain.problem.rain, domain.problem.rain_frames),
      conductivity_(domain, surface_.state(), domain.problem.infiltration),
      rivers_(domain, works.river_start,
              works.breaches.watches_rivers() || works.culverts.watches_rivers()),
      controls_(works.fittings.controls, domain.problem.grid, surface_,
                rivers_.levels_on_device()) {
  const FloodCase& problem = domain.problem;
  const Time time = problem.time.value_or(Time{});
  longest_step_ = time.step.value_or(time.end);
  if (problem.storage_suction) {
    storage_suction_.emplace(domain, surface_.state(), *problem.storage_suction).set_time({});
    soaked_ = zeroed_array<double>("nijimi::flood::soaked", domain.cells.stored_cells());
    if (problem.earlier_run && problem.earlier_run->soaked)
      set_cells(soaked(), *problem.earlier_run->soaked, Setting::on_land, domain, surface_.state());
  }
  for (const Cell& cell : works.fittings.fed_cells) surface_.keep_awake(cell);
  for (const Bank& bank : domain.rivers.banks) surface_.keep_awake(bank.cell);
  works.fittings.watched.start();
  restart(0);
}

void Flood::restart(double time) {
  rivers_.restart(time);
  works_.fittings.watched.fetch(surface_.state());
  surface_.restart();
  works_.fittings.watched.collect();
  works_.gauges.note_peaks(time);
}

// Sets the forcings to their means over a step, and returns the CFL limit of the water they add.
CflLimit Flood::set_time(const Period& step) {
  rain_.set_time(step);
  conductivity_.set_time(step);
  works_.inflows.set_time(step);
  rivers_.set_time(step);
  CflLimit limit = works_.edges.set_time(step, works_.fittings.settings);
  limit.join(works_.inflows.cfl_limit(surface_.state()));
  limit.join(rivers_.node_limit(step));
  limit.add(0, rain_.highest() * Weather::mm_per_hour, domain_.wave_distance());
  return limit;
}

// Chooses a step, and sets all that comes in to its mean over that. What comes in limits the step
// and depends on it, so a step that turns out too long is shortened. Steps end on each knot.
Period Flood::choose_step(double time, double stop) {
  stop = course_.next_knot(time, stop);
  if (const auto& frames = domain_.problem.rain_frames)
    stop = next_between(frames->changes, time, stop);
  works_.breaches.watch(time, rivers_.levels());
  works_.breaches.set_time(Period::at(time), works_.fittings.settings);
  if (!domain_.rivers.banks.empty() && !works_.breaches.starts.empty())
    controls_.set(works_.fittings.settings);
  CflLimit flow = rivers_.flow_limit(surface_.state(), controls_.settings());
  flow.join(works_.culverts.watch(rivers_.levels()));
  flow.add(surface_.fastest_wave(), 0, domain_.wave_distance());
  const auto step_within = [&](double dt) {
    if (!(time + dt > time) || !(dt > 1e-13 * stop)) {
      throw RunFailure("the flood's time step has collapsed at t = " + brief(time) + " s");
    }
    return Period{time, time + dt >= stop      ? stop
                        : time + 2 * dt > stop ? (time + stop) / 2
                                               : time + dt};
  };
  const auto longest_step = [&](CflLimit limit) {
    limit.join(flow);
    return std::min(domain_.ranks().join(limit).longest_step(), longest_step_);
  };

  if (course_.is_still()) return step_within(longest_step(set_time({time, stop})));
  for (double dt = longest_step({});;) {
    const Period step = step_within(dt);
    const double allowed = longest_step(set_time(step));
    if (allowed >= dt || allowed >= step.length()) return step;
    dt = std::max(0.95 * allowed, step.length() / 16);
  }
}

double Flood::step(const Clock& clock, double stop) {
  const Period step = choose_step(clock.time, stop);
  const double dt = step.length();
  const SurfaceState& land = surface_.state();
  WatchedCells& watched = works_.fittings.watched;
  surface_.begin_step(clock.steps);
  works_.breaches.set_time(step, works_.fittings.settings);
  controls_.set(works_.fittings.settings);

  works_.culverts.step(dt, rivers_);
  watched.pour_out(land);
  rivers_.step(land, controls_.settings(), rain_.values(), step);
  const double poured = works_.inflows.pour(land, dt);

  const Weather weather{rain_.values(), conductivity_.values(),
                        storage_suction_ ? storage_suction_->values() : CellValues{},
                        soaked_.data()};
  surface_.step(step, weather, rain_.highest() > 0, std::bind_front(&Controls::apply, &controls_));
  watched.fetch(land);
  const double soaked = surface_.end_step();
  watched.collect();
  works_.gauges.note_peaks(step.to);

  if (domain_.ranks().is_first()) budget_.inflow.add(poured);
  budget_.rain.add(rain_.sum_over_cells() * Weather::mm_per_hour * dt * land.cell_area);
  budget_.infiltration.add(soaked * land.cell_area);
  return step.to;
}

WaterBudget Flood::take_budget() {
  BoundaryVolumes crossed = controls_.take_volumes();
  const BoundaryVolumes at_nodes = rivers_.take_volumes();
  if (domain_.ranks().is_first()) crossed.join(at_nodes);
  budget_.inflow.add(crossed.in);
  budget_.outflow.add(crossed.out);
  return std::exchange(budget_, {});
}

Readings Flood::read_transects(double time) {
  if (works_.transects.is_empty()) return {};
  works_.edges.set_time(Period::at(time), works_.fittings.settings);
  works_.breaches.set_time(Period::at(time), works_.fittings.settings);
  controls_.set(works_.fittings.settings);
  surface_.fill_halo();
  return works_.transects.read(surface_.state(), controls_,
                               {works_.culverts.along_links(rivers_), works_.culverts.discharges,
                                rivers_.on_host("river_spills")});
}

}  // namespace nijimi::flood
