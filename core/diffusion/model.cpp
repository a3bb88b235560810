#include "base/error.hpp"
#include "diffusion/explicit/schedule_choice.hpp"
#include "diffusion/handover_scheme.hpp"
#include "diffusion/memory_estimate.hpp"
#include "diffusion/readings/flux.hpp"
#include "diffusion/readings/reporter.hpp"
#include "model/changes.hpp"
#include "model/field_statistics.hpp"
#include "parallel/device.hpp"

namespace nijimi::diffusion {
namespace {

FieldTable field_table(const DiffusionCase& problem, TimePlan::Kind kind) {
  // An explicit step needs the field that it writes, and an implicit one the start of each stage.
  const int copies = kind == TimePlan::Kind::steady           ? 1
                     : kind == TimePlan::Kind::explicit_steps ? 2
                                                              : 3;
  const bool is_heat = !problem.temperature_unit.empty();
  FieldTable fields{{.name = "u",
                     .units = problem.unit_of_u(),
                     .long_name = is_heat ? "temperature" : "u",
                     .is_state = true,
                     .copies = copies}};
  for (int axis = 0; axis < problem.grid.dimensions && problem.wants_field("flux"); ++axis) {
    const std::string name(axis_names[axis]);
    fields.push_back({.name = "flux_" + name,
                      .units = is_heat ? "W m-2" : "",
                      .long_name = (is_heat ? "heat flux along " : "flux along ") + name,
                      .style = io::Style::diverging});
  }
  if (problem.wants_field("material"))
    fields.push_back({.name = "material",
                      .long_name = "index of the material",
                      .role = FieldInfo::Role::fixed,
                      .copies = 0});
  return fields;
}

// Over the solved cells. Heat is divided by the mean cell's volume.
template <class Real>
FieldStatistics count_heat(const Physics& physics, const Field<const Real>& u, double time) {
  const Medium medium = physics.medium;
  FieldStatistics statistics = statistics_of(
      physics.ranks, u, physics.grid(), time,
      KOKKOS_LAMBDA(Count cell) { return medium.capacity(cell); });
  if (!medium.has_varying_capacity()) return statistics;
  const FieldStatistics heat = statistics_over(
      physics.ranks, u.layout.block, physics.grid(), time, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = u.layout.offset(i, j, k);
        return WeightedValue{medium.heat_between(cell, 0, u[cell]).value, 1};
      });
  statistics.stored = heat.stored;
  statistics.absolute_stored = heat.absolute_stored;
  return statistics;
}

// The part of a cell's heat that the last bit of u stands for.
double resolution_of_heat(const DiffusionCase& problem) {
  double coarsest = 1;
  for (const Material& material : problem.materials) {
    if (const auto& melting = material.melting)
      coarsest = std::max(coarsest, std::abs(melting->from) / melting->range(material.capacity));
  }
  return coarsest * std::numeric_limits<double>::epsilon();
}

// Also clears the cells that are not solved for, which a result shows with other values or none.
template <class Real>
void shift(const Medium& medium, const Field<Real>& u, double by) {
  for_each_index(
      "nijimi::diffusion::shift", u.layout.size, KOKKOS_LAMBDA(Count n) {
        u[n] = medium.is_solved(n) ? static_cast<Real>(u[n] + by) : Real{0};
      });
}

template <class Real>
class DiffusionModel : public Model {
 public:
  DiffusionModel(std::unique_ptr<Physics> physics, TimePlan plan, const Method& method)
      : physics_(std::move(physics)),
        case_(physics_->problem),
        plan_(std::move(plan)),
        method_(method),
        reporter_(*physics_),
        watches_(case_.reports_peaks() && !physics_->is_monotonic()) {
    may_freeze_ = !case_.temperature_unit.empty() &&
                  (case_.has_reactions() ||
                   std::ranges::any_of(physics_->forcings, [&](const Forcing& forcing) {
                     return !forcing.is_level && forcing.is_input &&
                            range_of(forcing, case_.grid, case_.whole_run()).min < 0;
                   }));
  }

  const LocalGrid& local_grid() const override { return *physics_; }
  bool is_single() const override { return sizeof(Real) == sizeof(float); }
  bool has_single_results() const override { return is_single() && physics_->reference == 0; }
  double working_bytes() const override {
    return diffusion::working_bytes(case_, physics_->layout,
                                    std::ssize(physics_->surface.on_device().faces), plan_.kind);
  }
  const Clock& clock() const override { return clock_; }

  Plan plan() const override {
    const bool is_explicit = scheme_name() == "explicit";
    const ScheduleChoice choice =
        choose_schedule(case_, physics_->partition, method_, physics_->medium.irregular.exist());
    return {scheme_name(), is_explicit ? choice.name : "multigrid", plan_.step, plan_.steps,
            is_explicit ? choice.steps_per_pass : 1};
  }

  std::vector<std::string> notes() const override {
    std::vector<std::string> notes = physics_->notes;
    if (!method_.is_single || is_single()) return notes;
    notes.push_back(
        scheme_name() == "explicit"
            ? "melting, capacity tables and sources that depend on u are always in double precision"
            : scheme_name() + " solves are always in double precision");
    return notes;
  }

  FieldTable fields() const override { return field_table(case_, plan_.kind); }

  void start() override {
    u_ = Field<Real>("nijimi::diffusion::u", physics_->layout);
    physics_->set_initial(u_);
    if (plan_.kind == TimePlan::Kind::explicit_steps) {
      scheme_ = std::make_unique<ExplicitScheme<Real>>(*physics_, method_, plan_.explicit_steps);
    } else if constexpr (std::is_same_v<Real, double>) {
      scheme_ = plan_.handover
                    ? std::make_unique<HandoverScheme>(*physics_, method_, *plan_.handover)
                : case_.time ? make_implicit_scheme(*physics_)
                             : make_steady_scheme(*physics_, method_);
    }
    const FieldStatistics statistics = checked_statistics();
    initial_heat_ = statistics.stored.value();
    initial_values_ = statistics.values;
    if (case_.time) reporter_.look_for_peaks(u_, 0);
  }

  void advance(double stop, Count most_steps) override {
    do {
      const Count before = clock_.steps;
      // At fixed steps, so that where the run pauses does not matter.
      const Count every = plan_.kind == TimePlan::Kind::explicit_steps ? 48 : 1;
      const Count to_check = may_freeze_ ? every - before % every : most_steps;
      const Count to_look = watches_ ? scheme_->steps_to_look(clock_) : most_steps;
      scheme_->advance(u_, clock_, stop, std::min({most_steps, to_check, to_look}));
      const bool has_arrived = clock_.time >= stop;
      if (may_freeze_ && (clock_.steps % every == 0 || has_arrived)) require_above_absolute_zero();
      if (watches_ && (clock_.steps - before == to_look || has_arrived))
        reporter_.look_for_peaks(u_, clock_.time);
      most_steps -= clock_.steps - before;
    } while (most_steps > 0 && clock_.time < stop);
  }

  Summary summary() override {
    const FieldStatistics statistics = checked_statistics();
    take_inflow();
    if (case_.wants_field("flux")) fluxes_ = find_fluxes(*physics_, u_, clock_.time);
    const double reference = physics_->reference;
    const double heat = statistics.stored.value();
    const double missing = std::abs(case_.time ? heat - initial_heat_ - inflow_.net : inflow_.net);
    const double scale = inflow_.gross + (case_.time ? statistics.absolute_stored : 0);
    const double rounding =
        std::min(static_cast<double>(clock_.steps) * resolution_of_heat(case_), 1e-6);
    const Balance balance{"heat", (heat + reference * statistics.weight) * case_.grid.cell_volume(),
                          missing == 0 ? 0 : missing / scale,
                          case_.time ? Balance::transient_limit + rounding : Balance::steady_limit};
    Summary summary{
        reference + statistics.values.min, reference + statistics.values.max, {balance}};
    if (case_.laying || physics_->medium.irregular.exist())
      reporter_.add_surfaces(u_, clock_.time, summary);
    if (!is_single()) return summary;

    const double range = range_with(statistics);
    const double allowed = single_tolerance * range;
    summary.balances.front().limit = missing == 0 ? 0 : allowed * statistics.weight / scale;
    const double error = std::max(missing / statistics.weight, scheme_->rounding_error());
    if (error > allowed) {
      summary.fault =
          "single precision is not enough for this case: rounding may have changed u by " +
          brief(error) + ", where its range is " + brief(range) + "; use --precision double";
    }
    return summary;
  }

  Readings readings() override {
    take_inflow();
    return reporter_.readings(u_, clock_.time, scheme_->last_explicit_step(clock_));
  }

  void read(const std::string& field, const Box& box, std::span<double> values) override {
    const bool is_u = field == "u";
    if (is_u) {
      download(u_, box, values);
    } else if (field == "material" || field == io::cell_regions) {
      return download(physics_->medium.material, box, values);
    } else {
      download(fluxes_.at(field.back() - 'x'), box, values);
    }
    if (is_u && physics_->reference != 0) {
      for (double& value : values) value += physics_->reference;
    }
    if (!case_.has_boundary_regions()) return;
    // Held and ambient cells are not solved for, so they are shown with their own values.
    std::vector<std::uint8_t> material(box.count());
    download(physics_->medium.material, box, std::span(material));
    visit_cells(box, [&](const Cell& cell) {
      const Material& own = case_.materials[material[box.position(cell)]];
      if (own.boundary) {
        values[box.position(cell)] =
            is_u && !own.is_void ? own.boundary->outside.in_cell(case_.grid, cell, clock_.time)
                                 : NAN;
      }
    });
  }

  void read_state(const std::string& /*field*/, const Box& box, std::span<double> values) override {
    download(u_, box, values);
  }

  double zero_of_state(const RestartState& restart) const override {
    return restart.at("reference").empty() ? 0 : restart.at("reference")[0];
  }

  void write_state(const std::string& /*field*/, const Box& box,
                   std::span<const double> values) override {
    upload(values, box, u_);
  }

  std::vector<std::string> writable_fields() const override { return {"u"}; }

  void change(const std::string& field, std::span<const double> values) override {
    std::vector<std::uint8_t> material(values.size());
    download(physics_->medium.material, block(), std::span(material));
    require_at_least(case_.temperature_unit.empty() ? -INFINITY : 0 - case_.kelvin_at_zero(), field,
                     values, case_.grid, [&](Count n) { return case_.is_solid(material[n]); });
    const FieldStatistics before = checked_statistics();
    upload(values, block(), u_);
    shift(physics_->medium, u_, -physics_->reference);
    const FieldStatistics after = checked_statistics();
    inflow_.net += after.stored.value() - before.stored.value();
    inflow_.gross += before.absolute_stored;
    initial_values_.join(after.values);
    watches_ = case_.reports_peaks();
    reporter_.forget_bounds();
    reporter_.look_for_peaks(u_, clock_.time);
  }

  RestartState restart_state() override {
    take_inflow();
    RestartState restart{{"reference", {physics_->reference}},
                         {"is_single", {is_single() ? 1.0 : 0.0}}};
    for (const auto& [name, number] : state()) restart[name] = {*number};
    reporter_.save(restart);
    if (case_.laying) restart["laying"] = {1.0 * case_.laying->refinement, case_.laying->horizon};
    return restart;
  }

  void restore(const Clock& clock, const RestartState& restart) override {
    clock_ = clock;
    for (const auto& [name, number] : state()) {
      if (!restart.at(name).empty()) *number = restart.at(name)[0];
    }
    // Format 1 measured u from 0, and a run in single precision may go on in double.
    const double change = zero_of_state(restart) - physics_->reference;
    shift(physics_->medium, u_, change);
    if (change != 0) initial_heat_ += change * checked_statistics().weight;
    reporter_.restore(restart);
    // Going on in double: the heat that single precision lost passed its own check, so the account
    // starts afresh. So it does if the checkpoint is of format 1, whose shapes were staircases.
    const bool has_new_shapes = restart.at("totals").empty() && physics_->medium.irregular.exist();
    if (has_new_shapes || (restart.at("is_single") == std::vector{1.0} && !is_single()))
      initial_heat_ = checked_statistics().stored.value() - inflow_.net;
  }

 private:
  std::string scheme_name() const {
    if (plan_.kind == TimePlan::Kind::steady) return "steady";
    const bool has_handed_over = scheme_ && scheme_->has_handed_over();
    return plan_.kind == TimePlan::Kind::explicit_steps || has_handed_over ? "explicit"
                                                                           : "implicit";
  }

  void take_inflow() {
    const Inflow own = scheme_->take_inflow();
    inflow_.join(ranks().join(own.all));
    reporter_.add_heat(own.by_patch);
  }

  double range_with(const FieldStatistics& statistics) const {
    Extremes seen = initial_values_;
    seen.join(statistics.values);
    return seen.max - seen.min;
  }

  void require_above_absolute_zero() const {
    const FieldStatistics statistics = checked_statistics();
    const double lowest = physics_->reference + statistics.values.min;
    if (lowest + case_.kelvin_at_zero() >= -1e-6 * range_with(statistics)) return;
    throw RunFailure("the temperature falls to " + brief(lowest) + " " + case_.temperature_unit +
                     (case_.time ? " by t = " + brief(clock_.time) + " s" : "") +
                     ", below absolute zero: a source or flux takes more heat than there is");
  }

  std::map<std::string, double*> state() {
    auto numbers = scheme_->state();
    numbers.insert({{"initial_heat", &initial_heat_},
                    {"net_inflow", &inflow_.net},
                    {"gross_flows", &inflow_.gross}});
    return numbers;
  }

  FieldStatistics checked_statistics() const {
    return count_heat(*physics_, u_.read_only(), clock_.time);
  }

  std::unique_ptr<Physics> physics_;
  const DiffusionCase& case_;
  TimePlan plan_;
  Method method_;
  Reporter<Real> reporter_;
  bool watches_;  // for peaks between outputs
  Field<Real> u_;
  std::vector<Field<Real>> fluxes_;  // by axis, at the last summary
  std::unique_ptr<TimeScheme<Real>> scheme_;
  Clock clock_;
  double initial_heat_ = 0;
  bool may_freeze_ = false;  // a source or flux may take a temperature below absolute zero
  Extremes initial_values_;
  Flows inflow_;
};

}  // namespace

std::unique_ptr<Model> DiffusionCase::make_model(const Context& context,
                                                 const Method& method) const {
  const DiffusionCase& problem = *this;
  const bool may_be_single = method.is_single && !has_varying_capacity() && !has_reactions();
  const LocalGrid local = local_grid_for(problem, context.ranks, method);
  // The scheme is known only after set-up, which must not begin if even the leanest cannot fit.
  const auto leanest = time ? TimePlan::Kind::explicit_steps : TimePlan::Kind::steady;
  context.require_memory(
      bytes_to_set_up(problem, local.layout) +
          bytes_of(field_table(problem, leanest), local.layout, time && may_be_single) +
          working_bytes(problem, local.layout, 0, leanest),
      ModelRun::job_name(grid));

  const double reference = may_be_single ? reference_for_single(problem) : 0;
  auto physics = std::make_unique<Physics>(problem, context, local, reference);
  TimePlan plan(problem, physics->course, is_uniform(problem), physics->stable_step);
  if (may_be_single && plan.kind == TimePlan::Kind::explicit_steps)
    return std::make_unique<DiffusionModel<float>>(std::move(physics), std::move(plan), method);
  if (reference != 0) {
    physics.reset();
    physics = std::make_unique<Physics>(problem, context, local);
  }
  return std::make_unique<DiffusionModel<double>>(std::move(physics), std::move(plan), method);
}

}  // namespace nijimi::diffusion
