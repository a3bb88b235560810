#include "diffusion/readings/reporter.hpp"

#include "model/field_statistics.hpp"

namespace nijimi::diffusion {
namespace {

// A source or side needs only an integral over each step. At an instant it may have no value.
template <class Reading>
double or_undefined(const Reading& reading) {
  try {
    return reading();
  } catch (const InputError&) {
    return NAN;
  } catch (const RunFailure&) {
    return NAN;
  }
}

// Of the regular ones.
template <class Real>
Extremes range_of_cells(const Physics& physics, const Field<const Real>& u) {
  const Medium medium = physics.medium;
  return physics.ranks.join(reduce_cells<Extremes>(
      "nijimi::readings::range", u.layout.block,
      KOKKOS_LAMBDA(int i, int j, int k, Extremes& range) {
        const Count cell = u.layout.offset(i, j, k);
        if (medium.is_solved(cell) && medium.irregular.find(cell) == nullptr) range.add(u[cell]);
      }));
}

template <class Real>
Extremes range_with_surfaces(const Physics& physics, const Field<const Real>& u,
                             const Inspection& found) {
  Extremes range = range_of_cells(physics, u);
  for (const auto* spans : {&found.patches, &found.materials}) {
    for (const Span& span : *spans) range.join({span.lowest.value, span.highest.value});
  }
  return range;
}

// The maximum principle. What is read between the nodes can stray beyond it where u is steep.
Extremes bounds_on_u(const Physics& physics) {
  const DiffusionCase& problem = physics.problem;
  Extremes bounds = range_of({&problem.initial, true, problem.grid.box()}, problem.grid, {});
  if (problem.initial.by_cell || problem.has_reactions()) return {-INFINITY, INFINITY};
  for (const Forcing& forcing : physics.forcings) {
    const Extremes range = range_of(forcing, problem.grid, problem.whole_run());
    if (forcing.value->by_cell || !(range.min <= range.max)) return {-INFINITY, INFINITY};
    if (forcing.is_level) bounds.join(range);
    if (forcing.is_level || !forcing.is_input) continue;
    if (range.min < 0) bounds.min = -INFINITY;
    if (range.max > 0) bounds.max = INFINITY;
  }
  return bounds;
}

// Where nothing flows, what the solves leave is still no error.
double negligible_flow(const DiffusionCase& problem, double range) {
  double conductivity = 0;
  for (const Material& material : problem.materials) {
    if (!material.boundary) conductivity = std::max(conductivity, material.conductivity[0]);
  }
  const Grid& grid = problem.grid;
  const double length = *std::max_element(grid.size.begin(), grid.size.begin() + grid.dimensions);
  return 1e-8 * conductivity * range * grid.cell_volume() *
         static_cast<double>(grid.box().count()) / (length * length);
}

double largest_of(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = greater(largest, std::abs(value));
  return largest;
}

}  // namespace

template <class Real>
Reporter<Real>::Reporter(Physics& physics)
    : physics_(physics),
      case_(physics.problem),
      totals_(case_.patch_count()),
      bounds_(bounds_on_u(physics)) {
  for (const Probe& probe : case_.probes)
    probes_.push_back(make_probe(case_, physics.volumes, probe));
  for (int n = 0; n < case_.material_count(); ++n) {
    if (case_.materials[n].is_named && case_.is_solid(n)) solids_.push_back(n);
  }
  if (case_.time) peaks_.resize(probes_.size() + solids_.size());
}

template <class Real>
std::vector<double> Reporter<Real>::probe_values(const Field<Real>& u, double time) const {
  if (probes_.empty()) return {};
  std::vector<Cell> cells;
  for (const auto& probe : probes_)
    visit_cells(probe->cells(),
                [&](const Cell& cell) { cells.push_back(case_.grid.wrapped(cell)); });
  std::vector<double> around = gather_cells(physics_.ranks, u.read_only(), cells);
  for (double& value : around) value += physics_.reference;
  std::vector<double> values;
  std::span<const double> unread = around;
  for (const auto& probe : probes_) {
    const auto value = [&] { return probe->value(unread, time); };
    values.push_back(bounded(or_undefined(value)));
    unread = unread.subspan(probe->cells().count());
  }
  return values;
}

template <class Real>
void Reporter<Real>::look_for_peaks(const Field<Real>& u, double time) {
  if (time == 0 && case_.tolerance) initial_values_ = range_of_cells(physics_, u.read_only());
  // A surface's reading already leans towards its surroundings.
  for (std::size_t n = 0; n < peaks_.size() && time == 0 && case_.initial.is_constant(); ++n) {
    if (n >= probes_.size() || probes_[n]->cells().count() > 0)
      peaks_[n].add(case_.initial.constant, 0);
  }
  // A surface is hottest just before a pulse ends.
  const double instant = time * (1 - 1e-13);
  add_peaks(
      probe_values(u, instant),
      solids_.empty() ? Inspection{} : inspect(physics_, u, instant, {set_instant(instant), true}),
      time);
}

template <class Real>
void Reporter<Real>::add_peaks(const std::vector<double>& probes, const Inspection& found,
                               double time) {
  for (std::size_t n = 0; n < probes.size(); ++n) peaks_[n].add(probes[n], time);
  for (std::size_t n = 0; n < solids_.size(); ++n) {
    const Span& span = found.materials[solids_[n]];
    if (!span.is_empty())
      peaks_[probes.size() + n].add(bounded(physics_.reference + span.highest.value), time);
  }
}

template <class Real>
void Reporter<Real>::add_heat(std::vector<double> by_patch) {
  by_patch.resize(totals_.size());
  physics_.ranks.sum(by_patch);
  for (std::size_t n = 0; n < totals_.size(); ++n)
    totals_[n] += by_patch[n] * case_.grid.cell_volume();
}

// By material.
template <class Real>
std::vector<double> Reporter<Real>::powers(const Field<Real>& u, double time) {
  std::vector<double> watts(case_.materials.size());
  const double unless_undefined = or_undefined([&] {
    physics_.reactions.set_time(Period::at(time));
    return 0.0;
  });
  for (const int n : solids_) {
    watts[n] = or_undefined([&] { return physics_.sources.power_of(n, time); });
    if (!case_.materials[n].reactions.empty())
      watts[n] += unless_undefined +
                  physics_.reactions.evaluate(physics_.ranks, u.read_only(), n).flows.net;
    watts[n] *= case_.grid.cell_volume();
  }
  physics_.ranks.sum(watts);
  return watts;
}

// The range of u in the solids so far, or a quarter of that with their surroundings. In a steady
// state, it reaches at least to the nearest of those.
template <class Real>
double Reporter<Real>::scale_of_values(const Field<Real>& u, const Inspection& found,
                                       double time) const {
  if (!case_.tolerance) return any_error;
  Extremes range = range_with_surfaces(physics_, u.read_only(), found);
  range.join(initial_values_);
  for (const Peak& peak : peaks_) range.max = greater(range.max, peak.value - physics_.reference);
  Extremes with_surroundings = range;
  double nearest = INFINITY;
  for (const Forcing& forcing : physics_.forcings) {
    const auto [low, high] = range_of(forcing, case_.grid, Period::at(time));
    if (!forcing.is_level || !std::isfinite(high - low)) continue;
    const Extremes level{low - physics_.reference, high - physics_.reference};
    with_surroundings.join(level);
    nearest = std::min(nearest, std::max({level.min - range.max, range.min - level.max, 0.0}));
  }
  const double rise = case_.time || std::isinf(nearest) ? 0 : nearest;
  return std::max(range.max - range.min + rise,
                  (with_surroundings.max - with_surroundings.min) / 4);
}

template <class Real>
bool Reporter<Real>::set_instant(double time) {
  const double unless_undefined = or_undefined([&] {
    physics_.surface.set_time(Period::at(time));
    return 0.0;
  });
  return physics_.ranks.min(unless_undefined == 0 ? 1 : 0) > 0;
}

// Where a side has no value at that instant, the surfaces have none.
template <class Real>
Inspection Reporter<Real>::inspect_at(const Field<Real>& u, double time) {
  if (set_instant(time)) return inspect(physics_, u, time);
  physics_.surface.set_time(case_.whole_run());
  Inspection found{inspect(physics_, u, time, {false}).materials,
                   inspect(physics_, u, time).patches};
  for (Span& span : found.patches) {
    if (!span.is_empty()) span.lowest = span.highest = {NAN, {NAN, NAN, NAN}};
  }
  return found;
}

template <class Real>
void Reporter<Real>::add_surfaces(const Field<Real>& u, double time, Summary& summary) {
  const Inspection found = inspect_at(u, time);
  const Extremes range = range_with_surfaces(physics_, u.read_only(), found);
  summary.min = bounded(physics_.reference + range.min);
  summary.max = bounded(physics_.reference + range.max);
  summary.scale = scale_of_values(u, found, time);
}

template <class Real>
std::vector<std::pair<int, std::string>> Reporter<Real>::named_patches() const {
  std::vector<std::pair<int, std::string>> patches;
  for (int side = 0; side < 2 * case_.grid.dimensions; ++side) {
    if (!case_.grid.periodic[axis_of(side)]) patches.emplace_back(side, side_names[side]);
  }
  for (int n = 0; n < case_.material_count(); ++n) {
    if (!case_.is_solid(n) && !case_.materials[n].is_void)
      patches.emplace_back(side_count + n, case_.materials[n].name);
  }
  return patches;
}

template <class Real>
void Reporter<Real>::add_span(Readings& readings, const std::string& prefix,
                              const std::string& name, const Span& span, double scale) const {
  if (span.is_empty()) return;
  for (const auto& [kind, spot] : {std::pair{"MIN", span.lowest}, {"MAX", span.highest}}) {
    const std::string key = prefix + kind;
    readings.add(key + "." += name, bounded(physics_.reference + spot.value), scale);
    for (int axis = 0; axis < case_.grid.dimensions; ++axis)
      readings.add(((key + "_AT." += name) += '.') += axis_names[axis], spot.at[axis]);
  }
}

// An explicit step takes a held value's mean, so u beside it runs half a step ahead. Across half a
// cell, that would make much of a flow.
template <class Real>
std::vector<double> Reporter<Real>::flows_at(const Field<Real>& u, double time,
                                             double explicit_step) {
  if (!set_instant(time)) return std::vector<double>(case_.patch_count() + 1, NAN);
  const auto flows_for = [&](const TimeAverage& when) {
    physics_.surface.set_time(when);
    return physics_.surface.patch_flows(physics_.ranks, u.read_only());
  };
  const auto is_driven = [](const BoundaryCondition& each) {
    return each.is_dirichlet && each.outside.varies_in_time;
  };
  if (explicit_step == 0 || !case_.any_boundary(is_driven)) return flows_for(Period::at(time));
  const std::vector<double> ahead = flows_for({{std::max(time - explicit_step, 0.0), time}, 1.5});
  std::vector<double> flows = flows_for(Period::at(time));
  for (const auto& [patch, name] : named_patches()) {
    if (is_driven(*case_.boundary_of(patch))) flows[patch] = ahead[patch];
  }
  return flows;
}

template <class Real>
Readings Reporter<Real>::readings(const Field<Real>& u, double time, double explicit_step) {
  const std::vector<double> probes = probe_values(u, time);
  const std::vector<double> flows = flows_at(u, time, explicit_step);
  const Inspection found = inspect_at(u, time);
  const std::vector<double> watts = powers(u, time);
  if (case_.time) add_peaks(probes, found, time);

  const double scale = scale_of_values(u, found, time);
  const double rate =
      std::max({flows.back() / 2, largest_of(watts), negligible_flow(case_, scale)});
  const double heat = std::max(largest_of(totals_), rate * time);
  const double flow_scale = time > 0 ? heat / time : rate;

  Readings readings;
  for (std::size_t n = 0; n < probes.size(); ++n)
    readings.add("PROBE." + case_.probes[n].name, probes[n], scale);
  for (const auto& [patch, name] : named_patches())
    readings.add("FLOW." + name, flows[patch], flow_scale);
  for (const auto& [patch, name] : named_patches()) {
    if (case_.time) readings.add("TOTAL." + name, totals_[patch], heat);
    add_span(readings, "SURFACE_", name, found.patches[patch], scale);
  }
  for (int n = 0; n < case_.material_count(); ++n) {
    const std::string& name = case_.materials[n].name;
    const double volume = physics_.volumes[n];
    if (!case_.materials[n].is_named) continue;
    readings.add("SIZE." + name, volume, volume);
    if (!case_.is_solid(n)) continue;
    readings.add("POWER." + name, watts[n], flow_scale);
    if (volume == 0) continue;
    readings.add(
        "MEAN." + name,
        physics_.reference + found.materials[n].integral * case_.grid.cell_volume() / volume,
        scale);
    add_span(readings, "", name, found.materials[n], scale);
  }
  for (std::size_t n = 0; n < peaks_.size(); ++n) {
    const bool is_probe = n < probes.size();
    if (!is_probe && physics_.volumes[solids_[n - probes.size()]] == 0) continue;
    const std::string& name =
        is_probe ? case_.probes[n].name : case_.materials[solids_[n - probes.size()]].name;
    readings.add((is_probe ? "PEAK." : "MAX_PEAK.") + name, peaks_[n].value, scale);
    readings.add((is_probe ? "PEAK_TIME." : "MAX_PEAK_TIME.") + name, peaks_[n].time);
  }
  return readings;
}

template <class Real>
void Reporter<Real>::save(RestartState& restart) const {
  restart["totals"] = totals_;
  std::vector<double>& numbers = restart["peaks"];
  for (const Peak& peak : peaks_) numbers.insert(numbers.end(), {peak.value, peak.time});
}

// Format 1 has neither, so they stay unknown.
template <class Real>
void Reporter<Real>::restore(const RestartState& restart) {
  const std::vector<double>& numbers = restart.at("peaks");
  for (std::size_t n = 0; n < peaks_.size(); ++n)
    peaks_[n] = numbers.empty() ? Peak{NAN, NAN} : Peak{numbers[2 * n], numbers[2 * n + 1]};
  totals_ = restart.at("totals");
  totals_.resize(case_.patch_count(), NAN);
}

template class Reporter<float>;
template class Reporter<double>;

}  // namespace nijimi::diffusion
