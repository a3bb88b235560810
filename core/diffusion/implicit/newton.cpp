#include "diffusion/implicit/newton.hpp"

#include "base/error.hpp"
#include "ranks/communicator.hpp"
#include "solve/unsymmetric.hpp"

namespace nijimi::diffusion {
namespace {

constexpr int most_linear_iterations = 1000;

// Powers of two scale without rounding.
double scale_for(const Physics& physics) {
  double capacity = 0;
  for (const Material& material : physics.problem.materials) {
    if (!material.boundary) capacity = std::max(capacity, material.capacity);
  }
  const double time = std::isfinite(physics.stable_step) ? physics.stable_step : 1;
  return std::exp2(std::round(std::log2(time / capacity)));
}

// One linear solve can cut the defect only so far: the system is in single precision, and may be
// just the equation's tangent. The result is times `scale`.
solve::Tolerance linear_goal(double norm, const solve::Tolerance& goal, bool is_linear,
                             double scale) {
  const double reachable = norm * (is_linear ? 5e-9 : 1e-4);
  // If another round must follow anyway, the last digits of this one would be lost.
  if (reachable >= goal.norm) return {scale * std::max(reachable, 1e-7 * norm), INFINITY};
  return {scale * std::max(std::min(0.9 * goal.norm, 0.5 * norm), reachable), scale * goal.sum / 2};
}

void find_trend(const Field<const double>& u, const Field<const double>& base,
                const Array<double>& trend) {
  for_each_cell(
      "nijimi::implicit::trend", u.layout.block, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = u.layout.offset(i, j, k);
        trend(cell) = base[cell] - u[cell];
      });
}

}  // namespace

Newton::Newton(const Physics& physics) : physics_(physics), scale_(scale_for(physics)) {
  if (physics.ranks.max(static_cast<double>(physics.layout.size)) > solve::GridSystem::most_cells) {
    throw InputError("steady and implicit solves take at most " +
                     brief(solve::GridSystem::most_cells) + " cells per rank; use more ranks");
  }
  if (!physics.has_nonlinear_cells()) return;
  previous_ = zeroed_array<double>("nijimi::implicit::previous", physics.layout.size);
  change_ = zeroed_array<double>("nijimi::implicit::change", physics.layout.size);
}

solve::Solver& Newton::solver_for(const Equation& equation, const Field<double>& u) {
  // Steps that differ by round-off share a system, and get the same one after a restart.
  int exponent = 0;
  const double fraction = static_cast<float>(std::frexp(equation.rate, &exponent));
  const double rate = std::ldexp(fraction, exponent);
  if (!solver_ || rate != solver_rate_ || !physics_.is_linear()) {
    solver_.reset();
    linearisation_.emplace(physics_, u, rate, scale_);
    solver_ = solve::make_solver(physics_, linearisation_->symmetric_system());
    solver_rate_ = rate;
  }
  return *solver_;
}

// The solver's residual is the defect, in units of `unit`.
int Newton::correct(const Field<double>& u, const solve::Tolerance& tolerance, double reduction,
                    double unit) {
  if (!physics_.has_nonlinear_cells() || !linearisation_)
    return solver_->improve(u.values, tolerance, most_linear_iterations, unit);

  const Linearisation& near = *linearisation_;
  fill(change_, 0.0);
  const auto multiply = [&](const Array<double>& x, const Array<double>& product) {
    near.multiply(x, product);
  };
  // As many as fit in about 4 GB on each rank.
  const Count room =
      (Count{1} << 28) * physics_.ranks.count() / physics_.problem.grid.box().count();
  const int iterations =
      near.is_symmetric()
          ? solver_->improve(change_, tolerance, most_linear_iterations)
          : solve::improve_unsymmetric(multiply, *solver_, change_, reduction,
                                       static_cast<int>(std::clamp<Count>(room, 4, 40)));
  Kokkos::deep_copy(previous_, u.values);
  near.move(previous_, change_, unit);
  return iterations;
}

Newton::Outcome Newton::solve(const Equation& equation, const Field<double>& u, const Goal& goal) {
  const bool is_linear = physics_.is_linear();
  const int most_rounds = is_linear ? 9 : equation.rate > 0 ? 60 : 500;
  double unit = 1;
  const auto find_defect = [&] { return equation.defect(u, scale_ / unit, solver_->residual()); };

  solver_for(equation, u);
  Defect defect = find_defect();
  const double size = scale_ * defect.size;
  if (size < 1e-250) return {true, 0, 0};  // CPUs would flush the correction
  if (size > 1e60 || size < 1e-60) {
    unit = std::exp2(std::round(std::log2(size)));  // so that squares stay in range
    defect = find_defect();
  }
  const double first_norm = defect.norm;
  std::array<double, 3> recent_norms{INFINITY, INFINITY, first_norm};
  Outcome outcome;
  // In a steady state, a shift would set the errors of separate parts against each other.
  bool may_shift = is_linear && equation.rate > 0;
  for (int round = 0; round < most_rounds; ++round) {
    const double norm_goal = goal.residual * first_norm;
    const double net_goal = goal.balance * defect.gross + defect.net_resolution;
    outcome.residual = first_norm > 0 ? defect.norm / first_norm : 0;
    // The first round always corrects, since a defect within round-off of u may be all that drives
    // a slow change.
    const double resolution = round > 0 ? defect.norm_resolution : 0;
    outcome.has_converged =
        defect.norm <= std::max(norm_goal, resolution) && std::abs(defect.net) <= net_goal;
    outcome.may_run_away = defect.may_run_away;
    outcome.net_resolution = defect.net_resolution;
    if (outcome.has_converged || !std::isfinite(defect.norm)) break;
    if (defect.may_run_away && outcome.residual > 1e12) break;

    const bool lacks_only_balance = round > 0 && defect.norm <= std::max(norm_goal, resolution);
    if (lacks_only_balance && std::exchange(may_shift, false)) {
      // Single precision leaves about 1e-7 of the net, so there is seldom need to look again.
      const auto norm = solver_->balance(u.values, unit);
      outcome.has_converged =
          norm && *norm <= scale_ / unit * norm_goal && 1e-6 * std::abs(defect.net) <= net_goal;
      if (outcome.has_converged) break;
      defect = find_defect();
      continue;
    }
    if (round > 0 && !is_linear) {
      solver_for(equation, u);
      find_defect();
    }
    const solve::Tolerance tolerance = linear_goal(
        defect.norm, {norm_goal, may_shift ? INFINITY : net_goal}, is_linear, scale_ / unit);
    if (goal.follows_trend && is_linear && round == 0) {
      find_trend(u, equation.base, solver_->weights());
      solver_->follow_weights(u.values, unit);
    }
    const int iterations = correct(u, tolerance, 1e-3, unit);
    outcome.iterations += iterations;
    if (iterations == most_linear_iterations && is_linear) break;
    defect = find_defect();

    // A line search: at a table's corners, full steps can send Newton's method round in a cycle.
    // But a source that grows with u may have to pass a hump in the defect.
    const double worst = outcome.may_run_away && equation.rate == 0
                             ? std::numeric_limits<double>::max()
                             : std::max(std::ranges::max(recent_norms), 2 * defect.norm_resolution);
    for (double part = 0.5; linearisation_ && physics_.has_nonlinear_cells() && part > 1e-4 &&
                            !(defect.norm < 0.999 * worst);
         part /= 2) {
      linearisation_->move(previous_, change_, part * unit);
      defect = find_defect();
    }
    recent_norms[round % 3] = defect.norm;
  }
  return outcome;
}

}  // namespace nijimi::diffusion
