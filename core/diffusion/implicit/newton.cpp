#include "diffusion/implicit/newton.hpp"

#include "base/error.hpp"
#include "parallel/ranks.hpp"

namespace nijimi::diffusion {
namespace {

constexpr int most_linear_iterations = 1000;

void shorten(const Array<double>& u, const Array<double>& previous, double part) {
  for_each_index(
      "nijimi::implicit::shorten", std::ssize(u),
      KOKKOS_LAMBDA(Count n) { u(n) = previous(n) + part * (u(n) - previous(n)); });
}

// Powers of two scale without rounding.
double scale_for(const Physics& physics) {
  double capacity = 0;
  for (const Material& material : physics.problem.materials) {
    if (!material.exterior) capacity = std::max(capacity, material.capacity);
  }
  const double time = std::isfinite(physics.stable_step) ? physics.stable_step : 1;
  return std::exp2(std::round(std::log2(time / capacity)));
}

}  // namespace

Newton::Newton(const Physics& physics) : physics_(physics), scale_(scale_for(physics)) {
  if (ranks::max(static_cast<double>(physics.layout.size)) > solve::GridSystem::most_cells) {
    throw InputError("steady and implicit solves take at most " +
                     brief(solve::GridSystem::most_cells) + " cells per rank; use more ranks");
  }
  if (physics.medium.tables.size() > 0)
    previous_ = zeroed_array<double>("nijimi::implicit::previous", physics.layout.size);
}

solve::Solver& Newton::solver_for(const Equation& equation, const Field<double>& u) {
  // Steps that differ by round-off share a system, and get the same one after a restart.
  int exponent = 0;
  const double fraction = static_cast<float>(std::frexp(equation.rate, &exponent));
  const double rate = std::ldexp(fraction, exponent);
  if (!solver_ || rate != solver_rate_ || !physics_.is_linear()) {
    solver_.reset();
    solver_ = solve::make_solver(physics_.partition, physics_.layout,
                                 Equation{physics_, rate, {}}.linearised(u, scale_));
    solver_rate_ = rate;
  }
  return *solver_;
}

Newton::Outcome Newton::solve(const Equation& equation, const Field<double>& u, const Goal& goal) {
  const bool is_linear = physics_.is_linear();
  const int most_rounds = is_linear ? 8 : equation.rate > 0 ? 60 : 500;
  Outcome outcome;
  double first_norm = 0;
  double last_norm = 0;
  double part = 1;  // of each correction to take: Picard's can overshoot for ever
  for (int round = 0; round < most_rounds; ++round) {
    solve::Solver& solver = solver_for(equation, u);
    const Defect defect = equation.defect(u, scale_, solver.residual());
    if (round == 0) first_norm = defect.norm;
    const double norm_goal = goal.residual * first_norm;
    const double net_goal = goal.balance * defect.gross + defect.net_resolution;
    outcome.residual = first_norm > 0 ? defect.norm / first_norm : 0;
    // A first defect within round-off of u may still be all that drives a slow change.
    const double resolution = round > 0 ? defect.norm_resolution : 0;
    outcome.has_converged =
        defect.norm <= std::max(norm_goal, resolution) && std::abs(defect.net) <= net_goal;
    if (outcome.has_converged || !std::isfinite(defect.norm)) break;

    if (previous_.size() > 0) {
      Kokkos::deep_copy(previous_, u.values);
      if (round > 0)
        part =
            defect.norm > 0.9 * last_norm ? std::max(part / 2, 0.125) : std::min(1.25 * part, 1.0);
      last_norm = defect.norm;
    }
    // Beyond this, the linear system no longer resembles the equation.
    const double reachable = defect.norm * (is_linear ? 5e-9 : 1e-3);
    const bool can_finish = reachable < norm_goal;
    const solve::Tolerance tolerance{
        scale_ * std::max(std::min(0.9 * norm_goal, 0.5 * defect.norm), reachable),
        can_finish ? scale_ * net_goal / 2 : std::numeric_limits<double>::infinity()};
    const int iterations = solver.improve(u.values, tolerance, most_linear_iterations);
    outcome.iterations += iterations;
    if (iterations == most_linear_iterations) break;
    if (part < 1) shorten(u.values, previous_, part);
  }
  return outcome;
}

}  // namespace nijimi::diffusion
