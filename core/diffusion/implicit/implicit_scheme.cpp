// The two-stage, second-order, L-stable diagonally implicit Runge-Kutta method (Alexander's):
//   U = u + γh f(t + γh, U),   v = u + (1 − γ)h f(t + γh, U) + γh f(t + h, v),   γ = 1 − 1/√2.
// Both stages have the same matrix.

#include <numbers>

#include "base/error.hpp"
#include "diffusion/implicit/newton.hpp"
#include "diffusion/time_scheme.hpp"
#include "parallel/ranks.hpp"

namespace nijimi::diffusion {
namespace {

constexpr double gamma = 1 - 1 / std::numbers::sqrt2;
constexpr Newton::Goal stage_goal{1e-7, 1e-11};
// For the error of a first-order step, beside the range of u. The step taken is far better.
constexpr double error_tolerance = 5e-4;

// With u at U, sets the base of the second stage: u + (1 − γ)h f(U).
void begin_second_stage(const Field<double>& start, const Field<double>& u,
                        const Field<double>& base) {
  for_each_cell(
      "nijimi::implicit::second_stage", u.layout.block, KOKKOS_LAMBDA(int i, int j, int k) {
        base(i, j, k) = start(i, j, k) + (1 - gamma) / gamma * (u(i, j, k) - start(i, j, k));
      });
}

struct StepReview {
  Extremes error;
  Extremes start, u;

  constexpr void join(const StepReview& other) {
    error.join(other.error);
    start.join(other.start);
    u.join(other.u);
  }
};

// The error estimate is γh times the difference between the two stages' slopes.
StepReview review(const Medium& medium, const Field<double>& start, const Field<double>& base,
                  const Field<double>& u) {
  return ranks::join(reduce_cells<StepReview>(
      "nijimi::implicit::error", u.layout.block,
      KOKKOS_LAMBDA(int i, int j, int k, StepReview& total) {
        const Count cell = u.layout.offset(i, j, k);
        if (medium.substance(cell).capacity == 0) return;
        total.error.add(
            std::abs(u[cell] - base[cell] - gamma / (1 - gamma) * (base[cell] - start[cell])));
        total.u.add(u[cell]);
        total.start.add(start[cell]);
      }));
}

// Whether any source or flux may have this sign.
bool may_be_driven(const DiffusionCase& problem, double sign) {
  const auto may = [&](const Value& value) {
    return !value.is_constant() || value.constant * sign > 0;
  };
  return std::any_of(problem.materials.begin(), problem.materials.end(),
                     [&](const Material& each) { return may(each.source); }) ||
         problem.any_exterior([&](const Exterior& each) { return may(each.flux); });
}

class ImplicitScheme : public TimeScheme<double> {
 public:
  explicit ImplicitScheme(Physics& physics)
      : physics_(physics),
        time_(physics.problem.time.value_or(Time{})),
        has_time_formula_(physics.problem.any_value(&Value::is_formula_in_time)),
        newton_(physics),
        start_("nijimi::implicit::start", physics.layout),
        base_("nijimi::implicit::base", physics.layout) {}

  void advance(Field<double>& u, Clock& clock, double stop, Count most_steps) override {
    for (Count taken = 0; taken < most_steps && stop > clock.time; ++taken) {
      Kokkos::deep_copy(start_.values, u.values);
      while (!try_step(u, clock, stop)) Kokkos::deep_copy(u.values, start_.values);
      ++clock.steps;
    }
  }

  Flows take_inflow() override { return std::exchange(inflow_, {}); }

  std::map<std::string, double*> state() override {
    return {{"next_step", &next_step_}, {"lowest", &seen_.min}, {"highest", &seen_.max}};
  }

 private:
  // A step this short is taken whatever its estimate says. In a linear case whose forcing is
  // linear in time, what it gets wrong has died away by the next stop.
  double shortest_step(double time, double stop) const {
    const double forgotten = (stop - time) / 32;
    return physics_.is_linear() && !has_time_formula_ ? forgotten
                                                      : std::min(forgotten, time_.end * 1e-5);
  }

  // Steps end on each row of a series, and on each bend of a formula.
  double next_time(double time, double stop, double step) const {
    stop = physics_.problem.next_series_row(time, stop);
    const Count steps = steps_across(stop - time, step);
    return steps == 1 ? stop : time + (stop - time) / static_cast<double>(steps);
  }

  bool try_step(const Field<double>& u, Clock& clock, double stop) {
    const double shortest = shortest_step(clock.time, stop);
    const double longest = has_time_formula_ ? time_.end / 100 : time_.end;
    const double wanted = failed_step_ > 0
                              ? failed_step_ / 4
                              : time_.step.value_or(std::clamp(next_step_, shortest, longest));
    const double end =
        std::max(next_time(clock.time, stop, wanted), std::nextafter(clock.time, stop));
    const double h = end - clock.time;

    Flows inflow;
    outside_ = {};
    bool has_converged = solve_stage({physics_, 1 / (gamma * h), start_}, u, clock.time + gamma * h,
                                     (1 - gamma) * h, clock, inflow);
    if (has_converged) {
      begin_second_stage(start_, u, base_);
      // Just before the end, for a series that jumps there.
      has_converged = solve_stage({physics_, 1 / (gamma * h), base_}, u, std::nextafter(end, 0.0),
                                  gamma * h, clock, inflow);
    }
    if (has_converged && time_.step && overshoots(u)) {
      // Backward Euler is only first order, but never overshoots.
      Kokkos::deep_copy(u.values, start_.values);
      inflow = {};
      has_converged =
          solve_stage({physics_, 1 / h, start_}, u, std::nextafter(end, 0.0), h, clock, inflow);
    }
    failed_step_ = has_converged ? 0 : h;
    if (!has_converged && (physics_.is_linear() || h < 1e-12 * time_.end)) {
      throw RunFailure("the implicit step from t = " + brief(clock.time) + " s did not converge");
    }
    if (!has_converged || (!time_.step && !judge(u, h, wanted, wanted <= shortest))) return false;
    inflow_.join(inflow);
    clock.time = end;
    return true;
  }

  bool solve_stage(const Equation& equation, const Field<double>& u, double time, double weight,
                   Clock& clock, Flows& inflow) {
    physics_.set_time(time);
    const Newton::Outcome outcome = newton_.solve(equation, u, stage_goal);
    clock.iterations += outcome.iterations;
    const Exchanged own = exchanged(physics_, u);
    outside_.join(own.outside);
    inflow.join(own.flows_to_balance(Summary::transient_limit).times(weight));
    return outcome.has_converged;
  }

  // Without a source or flux to take it there, u stays within its start and its surroundings.
  bool overshoots(const Field<double>& u) const {
    const StepReview step = review(physics_.medium, start_, base_, u);
    Extremes bounds = ranks::join(outside_);
    bounds.join(step.start);
    const double slack = 0.01 * (bounds.max - bounds.min) + 1e-9 * std::abs(bounds.max);
    return (step.u.min < bounds.min - slack && !may_be_driven(physics_.problem, -1)) ||
           (step.u.max > bounds.max + slack && !may_be_driven(physics_.problem, 1));
  }

  // Whether to keep a step of length h, which was asked to be `wanted`. Chooses the next one.
  bool judge(const Field<double>& u, double h, double wanted, bool must_keep) {
    StepReview step = review(physics_.medium, start_, base_, u);
    step.u.join(step.start);
    step.u.join(seen_);
    const double range = std::max(step.u.max - step.u.min, 1e-9 * std::abs(step.u.max));
    const double excess = step.error.max > 0 ? step.error.max / (error_tolerance * range) : 0;
    const double growth = excess > 0.05 ? std::max(0.9 / std::sqrt(excess), 0.2) : 4;
    if (excess > 1 && !must_keep) {
      next_step_ = h * growth;
      return false;
    }
    // A new length means a new multigrid hierarchy, which a small gain does not pay for.
    next_step_ = excess > 1 || h * growth > 1.4 * wanted ? h * growth : wanted;
    seen_ = step.u;
    return true;
  }

  Physics& physics_;
  Time time_;
  bool has_time_formula_;
  Newton newton_;
  Field<double> start_, base_;
  double next_step_ = 0;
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
