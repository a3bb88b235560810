// The two-stage, second-order, L-stable diagonally implicit Runge-Kutta method (Alexander, 1977):
//   U = u + γh f(t + γh, U),   v = u + (1 − γ)h f(t + γh, U) + γh f(t + h, v),   γ = 1 − 1/√2.
// Both stages have the same matrix. They read what drives the case from the straight line that has
// its true mean over each half of the step, so that the step takes in its whole integral.

#include <numbers>

#include "base/error.hpp"
#include "diffusion/implicit/newton.hpp"
#include "diffusion/time_scheme.hpp"
#include "ranks/communicator.hpp"

namespace nijimi::diffusion {
namespace {

constexpr double gamma = 1 - 1 / std::numbers::sqrt2;
// A solve leaves of a stage's change about the part that it leaves of its defect. Beside the range
// of u, that error may be this much, which is far less than the step's own.
constexpr double solve_error = 1e-5;
constexpr double finest_solve = 1e-7, coarsest_solve = 3e-4;
constexpr double stage_balance = 1e-11;
// For the error of a first-order step, beside the range of u. The step taken is far better.
constexpr double error_tolerance = 5e-4;
// For the error of taking what drives the case as straight within a step.
constexpr double straightening_tolerance = 3e-3;
// Diffusion damps errors. In a linear case, a step that is this many of its own lengths before an
// output leaves an error within the tolerance there, whatever the field or the forcing did in it.
constexpr double steps_to_forget_error = 32;
constexpr double steps_to_forget_forcing = 256;
// Errors are relative to the present range of u and its surroundings, but to no less than this part
// of the range that u has had.
constexpr double least_part_of_range = 0.03;

// With u at U, sets the base of the second stage: u + (1 − γ)h f(U).
void begin_second_stage(const Medium& medium, const Field<const double>& start,
                        const Field<const double>& u, const Field<double>& base) {
  constexpr double stretch = (1 - gamma) / gamma;
  if (medium.has_varying_capacity()) {
    return for_each_cell(
        "nijimi::implicit::second_stage_heat", u.layout.block, KOKKOS_LAMBDA(int i, int j, int k) {
          const Count cell = u.layout.offset(i, j, k);
          if (medium.is_solved(cell))
            base[cell] = medium.warmed(
                cell, start[cell], stretch * medium.heat_between(cell, start[cell], u[cell]).value);
        });
  }
  for_each_cell(
      "nijimi::implicit::second_stage", u.layout.block, KOKKOS_LAMBDA(int i, int j, int k) {
        base(i, j, k) = start(i, j, k) + stretch * (u(i, j, k) - start(i, j, k));
      });
}

void add_into(const Array<const double>& part, const Array<double>& total) {
  for_each_index(
      "nijimi::implicit::add_heat", std::ssize(part),
      KOKKOS_LAMBDA(Count n) { total(n) += part(n); });
}

struct StepReview {
  Extremes error;
  Extremes start, u;
  double change = 0;  // the largest

  constexpr void join(const StepReview& other) {
    error.join(other.error);
    start.join(other.start);
    u.join(other.u);
    change = greater(change, other.change);
  }
};

// The error estimate is γh times the difference between the two stages' slopes.
StepReview review(const Communicator& ranks, const Medium& medium, const Field<const double>& start,
                  const Field<const double>& base, const Field<const double>& u) {
  return ranks.join(reduce_cells<StepReview>(
      "nijimi::implicit::error", u.layout.block,
      KOKKOS_LAMBDA(int i, int j, int k, StepReview& total) {
        const Count cell = u.layout.offset(i, j, k);
        if (!medium.is_solved(cell)) return;
        double error = u[cell] - base[cell] - gamma / (1 - gamma) * (base[cell] - start[cell]);
        if (medium.has_varying_capacity()) {
          // An error in latent heat does not show in u until later, so it counts in part.
          const ValueAndSlope second = medium.heat_between(cell, base[cell], u[cell]);
          error = (second.value -
                   gamma / (1 - gamma) * medium.heat_between(cell, start[cell], base[cell]).value) /
                  lesser(second.slope, 100 * medium.capacity(cell));
        }
        total.error.add(std::abs(error));
        total.u.add(u[cell]);
        total.start.add(start[cell]);
        total.change = greater(total.change, std::abs(u[cell] - start[cell]));
      }));
}

// A range of u so small that radiation and tables are linear across it.
double imperceptible_range(const Physics& physics) {
  double range = physics.radiates() ? 1e-4 : INFINITY;
  for (const Material& material : physics.problem.materials) {
    const auto& table = material.conductivity_table;
    if (!table.empty()) range = std::min(range, 1e-6 * (table.back().u - table.front().u));
  }
  return std::isfinite(range) ? range : 0;
}

// Whether only the outputs need be right. A peak may come between them, unless all starts level and
// nothing changes. Among very many knots, their own steps must do.
bool may_forget_errors(const Physics& physics) {
  const bool may_peak = !physics.course.is_still() || physics.problem.initial.varies_in_space;
  const auto knots = std::ssize(physics.course.knots());
  const bool has_few_knots = physics.course.is_still() || (knots > 0 && knots < 1000);
  return physics.is_linear() && !(physics.problem.reports_peaks() && may_peak && has_few_knots);
}

class ImplicitScheme : public TimeScheme<double> {
 public:
  explicit ImplicitScheme(Physics& physics)
      : physics_(physics),
        time_(physics.problem.time.value_or(Time{})),
        least_range_(imperceptible_range(physics)),
        may_forget_(may_forget_errors(physics)),
        newton_(physics),
        start_("nijimi::implicit::start", physics.layout),
        base_("nijimi::implicit::base", physics.layout),
        step_heat_(physics.surface.new_face_values()),
        heat_by_face_(physics.surface.new_face_values()) {}

  void advance(Field<double>& u, Clock& clock, double stop, Count most_steps) override {
    for (Count taken = 0; taken < most_steps && stop > clock.time; ++taken) {
      Kokkos::deep_copy(start_.values, u.values);
      while (!try_step(u, clock, stop)) Kokkos::deep_copy(u.values, start_.values);
      ++clock.steps;
    }
  }

  Inflow take_inflow() override {
    Inflow inflow{std::exchange(inflow_, {}), physics_.surface.sum_by_patch(heat_by_face_)};
    fill(heat_by_face_, 0.0);
    return inflow;
  }

  std::map<std::string, double*> state() override {
    return {{"next_step", &next_step_},
            {"lowest", &seen_.min},
            {"highest", &seen_.max},
            {"solve_tolerance", &solve_tolerance_}};
  }

 private:
  // Until the next moment at which u must be right; 0 if that is every moment. From a level start,
  // no peak comes before the first knot.
  double time_to_forget(double time, double stop) const {
    if (may_forget_) return stop - time;
    if (!physics_.is_linear() || physics_.problem.initial.varies_in_space) return 0;
    return std::max(physics_.course.next_knot(0, stop) - time, 0.0);
  }

  bool is_forgotten(double step, double time_left, double steps_needed) const {
    return step * steps_needed * time_.fineness <= time_left * (1 + 1e-6);
  }

  double wanted_step(double time_left, double stop) const {
    if (failed_step_ > 0) return failed_step_ / 4;
    if (time_.step) return *time_.step;
    if (time_left > 0) {
      // It shrinks by stages, since each new length means a new multigrid hierarchy.
      constexpr double stage = 0.84;
      double rounded = stop;
      while (rounded > time_left) rounded *= stage;
      return std::max(next_step_, rounded / (steps_to_forget_error * time_.fineness));
    }
    return next_step_ > 0 ? next_step_ : physics_.stable_step;
  }

  // Steps end on each knot. Unless the case gives them, they also follow every bend that matters.
  Period next_period(double time, double stop, double wanted) const {
    const double knot = physics_.course.next_knot(time, stop);
    const double range = std::max(least_part_of_range * (seen_.max - seen_.min), least_range_);
    for (wanted = std::min(wanted, knot - time);; wanted /= 2) {
      const auto steps = static_cast<double>(steps_across(knot - time, wanted));
      const double end = steps == 1 ? knot : time + (knot - time) / steps;
      const Period step{time, std::max(end, std::nextafter(time, stop))};
      if (time_.step ||
          is_forgotten(step.length(), time_to_forget(time, stop), steps_to_forget_forcing) ||
          wanted < 1e-12 * (time > 0 ? time : knot) ||
          physics_.course.straightening_error(step, range) <=
              straightening_tolerance / (time_.fineness * time_.fineness))
        return step;
    }
  }

  bool try_step(const Field<double>& u, Clock& clock, double stop) {
    const double wanted = wanted_step(time_to_forget(clock.time, stop), stop);
    const Period step = next_period(clock.time, stop, wanted);
    const double h = step.length();
    const bool is_last_resort = h <= std::max(1e-15 * step.to, 1e-17 * (stop - step.from));

    Flows inflow;
    outside_ = {};
    fill(step_heat_, 0.0);
    bool has_converged = solve_stage({physics_, 1 / (gamma * h), start_}, u, {step, gamma},
                                     (1 - gamma) * h, clock, inflow);
    if (has_converged) {
      begin_second_stage(physics_.medium, start_, u, base_);
      has_converged =
          solve_stage({physics_, 1 / (gamma * h), base_}, u, {step, 1}, gamma * h, clock, inflow);
    }
    if (has_converged) {
      const StepReview result = review(physics_.ranks, physics_.medium, start_, base_, u);
      const Extremes outside = physics_.ranks.join(outside_);
      // What grows from nothing looks the same in a first step of any length.
      const bool is_from_rest = step.from == 0 && result.start.min == result.start.max &&
                                h < 1e-6 * physics_.stable_step &&
                                h < 1e-6 * physics_.course.next_knot(0, stop);
      const bool leaves_no_trace =
          is_from_rest || is_forgotten(h, time_to_forget(step.from, stop), steps_to_forget_error);
      const double margin = margin_within_bounds(result, outside, step);
      solve_tolerance_ = tolerance_after(result, margin);
      const bool strays = !leaves_no_trace && margin < 0;
      const double excess = time_.step ? 0 : (strays ? 4 : 1) * error_excess(result, outside);
      if (!time_.step) next_step_ = step_after(h, wanted, excess);
      if (excess > 1 && !leaves_no_trace) {
        if (is_last_resort) fail(step, "cannot be made accurate");
        failed_step_ = 0;
        return false;
      }
      if (strays) {
        // Backward Euler is only first order, but never overshoots.
        Kokkos::deep_copy(u.values, start_.values);
        inflow = {};
        fill(step_heat_, 0.0);
        has_converged = solve_stage({physics_, 1 / h, start_}, u, step, h, clock, inflow);
      }
      seen_.join(result.start);
    }
    failed_step_ = has_converged ? 0 : h;
    if (!has_converged && (physics_.is_linear() || is_last_resort)) fail(step, "did not converge");
    if (!has_converged) return false;
    inflow_.join(inflow);
    add_into(step_heat_, heat_by_face_);
    clock.time = step.to;
    return true;
  }

  [[noreturn]] static void fail(const Period& step, const std::string& why) {
    throw RunFailure("the implicit step from t = " + brief(step.from) + " s " + why);
  }

  bool solve_stage(const Equation& equation, const Field<double>& u, const TimeAverage& when,
                   double weight, Clock& clock, Flows& inflow) {
    physics_.set_time(when);
    const bool is_second = equation.base.values.data() == base_.values.data();
    const Newton::Outcome outcome =
        newton_.solve(equation, u, {solve_tolerance_, stage_balance, is_second});
    clock.iterations += outcome.iterations;
    const ExternalFlows own = external_flows(physics_, u);
    outside_.join(own.outside);
    inflow.join(own.flows_to_balance(Balance::transient_limit).times(weight));
    // Where something melts, the last bit of u stands for much heat.
    if (physics_.medium.has_varying_capacity() && physics_.ranks.is_first())
      inflow.gross += weight * outcome.net_resolution / Balance::transient_limit;
    physics_.surface.add_flows(u.read_only(), weight, step_heat_);
    return outcome.has_converged;
  }

  // Near a bound of the maximum principle, a solve's error must not pass for an overshoot. A step
  // that the case gives may be far more accurate than one that is chosen here.
  double tolerance_after(const StepReview& result, double margin) const {
    if (time_.step || !physics_.is_linear() || !(result.change > 0)) return finest_solve;
    const double range =
        std::max(result.u.max, result.start.max) - std::min(result.u.min, result.start.min);
    const double allowed =
        std::min(margin / 3, solve_error * range / (time_.fineness * time_.fineness));
    return std::clamp(allowed / result.change, finest_solve, coarsest_solve);
  }

  // The maximum principle: with no source or flux, u stays within its start and its surroundings.
  // Returns by how much it has done so, which is below 0 if it has not.
  double margin_within_bounds(const StepReview& result, const Extremes& outside,
                              const Period& step) const {
    const DiffusionCase& problem = physics_.problem;
    Extremes levels;
    Extremes heating;
    for (const Forcing& forcing : physics_.forcings) {
      if (forcing.is_input)
        (forcing.is_level ? levels : heating).join(range_of(forcing, problem.grid, step));
    }
    if (physics_.reactions.exist()) heating.join({-1, 1});
    // A stage's straight line may reach beyond the surroundings' true values.
    Extremes bounds{std::max(outside.min, levels.min), std::min(outside.max, levels.max)};
    // A fluid that is hot on part of a face radiates as one that is hotter than its mean.
    if (physics_.radiates() && std::isfinite(levels.max)) bounds.max = levels.max;
    bounds.join(result.start);
    const double slack =
        1e-7 * (bounds.max - bounds.min) + 1e-13 * std::max(-bounds.min, bounds.max);
    if (heating.min < 0)
      bounds.min = problem.temperature_unit.empty() ? -INFINITY : -problem.kelvin_at_zero();
    if (heating.max > 0) bounds.max = INFINITY;
    return std::min(result.u.min - (bounds.min - slack), bounds.max + slack - result.u.max);
  }

  // The estimated error of a step, over what is allowed.
  double error_excess(const StepReview& result, Extremes present) const {
    Extremes seen = seen_;
    for (Extremes* range : {&seen, &present}) {
      range->join(result.start);
      range->join(result.u);
    }
    const double whole = seen.max - seen.min;
    const double range =
        std::max({std::clamp(present.max - present.min, least_part_of_range * whole, whole),
                  1e-9 * std::abs(seen.max), least_range_});
    return result.error.max > 0
               ? result.error.max * time_.fineness * time_.fineness / (error_tolerance * range)
               : 0;
  }

  // After a step of length h, which was asked to be `wanted`.
  static double step_after(double h, double wanted, double excess) {
    const double next = h * (excess > 0.05 ? std::max(0.9 / std::sqrt(excess), 0.2) : 4);
    // A new length means a new multigrid hierarchy, which a small gain does not pay for.
    return excess > 1 || next > 1.4 * wanted ? next : wanted;
  }

  Physics& physics_;
  Time time_;
  double least_range_;
  bool may_forget_;
  Newton newton_;
  Field<double> start_, base_;
  Array<double> step_heat_, heat_by_face_;  // in the present step, and since it was last taken
  double next_step_ = 0;
  double solve_tolerance_ = finest_solve;
  double failed_step_ = 0;  // the length of the last try, if its nonlinear solve failed
  Extremes seen_;           // of u, in the run so far
  Extremes outside_;        // of this rank's held and ambient values, in the present step
  Flows inflow_;
};

}  // namespace

std::unique_ptr<TimeScheme<double>> make_implicit_scheme(Physics& physics) {
  return std::make_unique<ImplicitScheme>(physics);
}

}  // namespace nijimi::diffusion
