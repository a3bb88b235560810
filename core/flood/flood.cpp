#include "flood/flood.hpp"

#include "base/error.hpp"
#include "parallel/ranks.hpp"

namespace nijimi::flood {
namespace {

// Both axes together may empty a cell by at most twice this, which keeps depths positive.
constexpr double surface_courant = 0.45;

std::vector<bool> find_land(const FloodCase& problem, const RiverMap& map, const Box& block) {
  std::vector<bool> land;
  visit_cells(block, [&](const Cell& cell) { land.push_back(is_land(problem, map, cell)); });
  return land;
}

SurfaceStep initial_surface(const FloodCase& problem, const RiverMap& map, const Layout& layout,
                            const std::vector<bool>& land_cells) {
  const Grid& grid = problem.grid;
  const auto field = [&](const char* label) { return Field<double>(label, layout); };
  const auto fill_land = [&](const Field<double>& target, double elsewhere, const auto& value_of) {
    fill_from_host(target, layout.block, [&](const Cell& cell) {
      return land_cells[layout.block.position(cell)] ? value_of(cell) : elsewhere;
    });
  };
  const auto depth_in = [&](const Cell& cell) {
    const double value = problem.initial.in_cell(grid, cell, 0);
    return problem.initial_is_level ? std::max(value - problem.ground(cell), 0.0) : value;
  };
  const auto velocity_in = [&](const Cell& cell, int axis) {
    const Value& velocity = problem.initial_velocity[axis];
    return !velocity.is_zero() && depth_in(cell) > still_depth ? velocity.in_cell(grid, cell, 0)
                                                               : 0;
  };

  SurfaceStep step;
  const double finest =
      grid.dimensions == 1 ? grid.spacing(0) : std::min(grid.spacing(0), grid.spacing(1));
  step.land = {layout,
               field("nijimi::flood::ground"),
               WaterFields(layout),
               Tiles(layout.block),
               grid.cell_volume(),
               surface_courant * finest};
  step.next = WaterFields(layout);
  step.manning = field("nijimi::flood::manning");
  step.maps = {field("nijimi::flood::max_depth"), field("nijimi::flood::max_speed"),
               field("nijimi::flood::arrival")};
  step.arrival_depth = problem.arrival_depth;
  step.per_spacing = {1 / grid.spacing(0), 1 / grid.spacing(1)};
  step.row_stride = grid.dimensions == 1 ? 0 : layout.stride[1];

  fill(step.land.ground.values, double{wall_height});
  fill_from_host(step.land.ground, layout.stored.clipped(grid.box()), [&](const Cell& cell) {
    return is_land(problem, map, cell) ? problem.ground(cell) : double{wall_height};
  });
  fill_land(step.manning, 0,
            [&](const Cell& cell) { return problem.manning.in_cell(grid, cell, 0); });
  fill_land(step.land.water.depth, 0, depth_in);
  fill_land(step.land.water.u, 0, [&](const Cell& cell) { return velocity_in(cell, 0); });
  fill_land(step.land.water.v, 0, [&](const Cell& cell) { return velocity_in(cell, 1); });
  return step;
}

void start_maps(const SurfaceStep& step) {
  const Land land = step.land;
  const FloodMaps maps = step.maps;
  const double arrival_depth = step.arrival_depth;
  for_each_cell(
      "nijimi::flood::start_maps", land.layout.block, KOKKOS_LAMBDA(int i, int j, int k) {
        const Water water = land.at(land.layout.offset(i, j, k), 0);
        const bool is_flooded = water.depth >= arrival_depth;
        maps.max_depth(i, j, k) = water.depth;
        maps.max_speed(i, j, k) =
            is_flooded ? std::sqrt(water.along * water.along + water.across * water.across) : 0;
        maps.arrival(i, j, k) = is_flooded ? 0 : -1;
      });
}

double find_fastest_wave(const Land& land) {
  return reduce_cells<Extremes>(
             "nijimi::flood::fastest_wave", land.layout.block,
             KOKKOS_LAMBDA(int i, int j, int k, Extremes& wave) {
               wave.add(wave_speed(land.at(land.layout.offset(i, j, k), 0)));
             })
      .max;
}

// A formula can change at any time, and a dry domain would otherwise step right over it.
double longest_step_for(const FloodCase& problem, double end) {
  std::vector<const Value*> values{&problem.rain, &problem.infiltration};
  for (const Inflow& inflow : problem.inflows) values.push_back(&inflow.discharge);
  for (const FloodSide& side : problem.sides) values.push_back(&side.value);
  for (const RiverNode& node : problem.nodes) values.push_back(&node.value);
  const bool has_formula = std::ranges::any_of(values, &Value::is_formula_in_time);
  return has_formula ? end / 1000 : end;
}

}  // namespace

Flood::Flood(const FloodCase& problem, const RiverMap& map, const Partition& partition,
             bool skips_dry_tiles)
    : case_(problem),
      skips_dry_tiles_(skips_dry_tiles),
      is_land_(find_land(problem, map, partition.block())),
      step_(initial_surface(problem, map, Layout(partition, 1), is_land_)),
      halo_(partition, land().layout, 1),
      rain_(problem.rain, problem.grid, land().layout, is_land_, problem.has_rate_fields()),
      infiltration_(problem.infiltration, problem.grid, land().layout, is_land_,
                    problem.has_rate_fields()),
      sides_(problem, map, land()),
      inflows_(problem, map, land()),
      rivers_(problem, map, partition.block()),
      work_(land().tiles) {
  const Time time = problem.time.value_or(Time{});
  longest_step_ = std::min(longest_step_for(problem, time.end), time.step.value_or(time.end));
  if (ranks::sum(static_cast<double>(std::count(is_land_.begin(), is_land_.end(), true))) == 0) {
    throw InputError(problem.elevation.origin + ": no cell has data");
  }
  start_maps(step_);
  take_stock();
}

void Flood::take_stock() {
  fastest_wave_ = find_fastest_wave(land());
  fill(land().tiles.wet_for, int{Tiles::steps_awake});
}

// Returns how fast the water comes in at that time.
Pace Flood::set_time(double time) {
  rain_.set_time(time);
  infiltration_.set_time(time);
  sides_.set_time(time);
  inflows_.set_time(time);
  rivers_.set_time(time);
  Pace pace = inflows_.pace();
  pace.join(sides_.pace());
  pace.join(rivers_.node_pace());
  pace.add(0, rain_.highest(), land().wave_distance);
  return pace;
}

// Steps end on each row of a series, so what comes in is linear within them, and is at its
// greatest at one end.
double Flood::next_time(double time, double stop) {
  stop = case_.next_series_row(time, stop);
  Pace pace = set_time(time);
  pace.add(fastest_wave_, 0, land().wave_distance);
  pace.join(rivers_.flow_pace(land()));
  pace = ranks::join(pace);
  const auto end_of_step = [&] {
    const double dt = std::min(pace.longest_step(), longest_step_);
    if (!(time + dt > time) || !(dt > 1e-13 * stop)) {
      throw RunFailure("the flood's time step has collapsed at t = " + brief(time) + " s");
    }
    return time + dt >= stop ? stop : time + 2 * dt > stop ? (time + stop) / 2 : time + dt;
  };
  if (case_.series_times.empty() && longest_step_ >= stop) return end_of_step();
  pace.join(ranks::join(set_time(std::nextafter(end_of_step(), time))));
  return end_of_step();
}

double Flood::step(double time, double stop) {
  const double end = next_time(time, stop);
  const double dt = end - time;
  set_time(time + dt / 2);

  rivers_.step(land(), dt);
  const double poured = inflows_.pour(land(), dt);
  if (ranks::is_first()) ledger_.inflow.add(poured);
  for (const auto& field : {land().water.depth, land().water.u, land().water.v})
    halo_.fill(field.values);
  sides_.apply(land(), dt);

  step_.rain = rain_.rate();
  step_.infiltration = infiltration_.rate();
  step_.dt = dt;
  step_.end_time = end;
  const StepTotals totals = step_.run(work_, !skips_dry_tiles_ || rain_.highest() > 0);
  std::swap(step_.land.water, step_.next);
  fastest_wave_ = totals.fastest_wave;
  ledger_.rain.add(rain_.sum_over_cells() * dt * land().cell_area);
  ledger_.infiltration.add(totals.infiltrated * land().cell_area);
  return end;
}

Ledger Flood::take_ledger() {
  Traffic traffic = sides_.take_traffic();
  const Traffic at_nodes = rivers_.take_traffic();
  if (ranks::is_first()) traffic.join(at_nodes);
  ledger_.inflow.add(traffic.in);
  ledger_.outflow.add(traffic.out);
  return std::exchange(ledger_, {});
}

}  // namespace nijimi::flood
