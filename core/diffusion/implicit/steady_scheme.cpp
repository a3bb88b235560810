#include "base/error.hpp"
#include "diffusion/implicit/newton.hpp"
#include "diffusion/time_scheme.hpp"
#include "ranks/communicator.hpp"

namespace nijimi::diffusion {
namespace {

// A source that depends on u may have several balances or none, so the solve starts from the
// initial value, or else from the middle of the surroundings' values.
void set_first_guess_of_reaction(const Physics& physics, const Field<double>& u) {
  if (!physics.problem.initial.is_zero()) return physics.set_initial(u);
  const double neutral = physics.problem.temperature_unit == "K" ? 300 : 1;
  fill(u.values, neutral);
  const Extremes outside = physics.ranks.join(external_flows(physics, u)).outside;
  if (outside.min > outside.max) return;
  fill(u.values, (outside.min + outside.max) / 2);
  const ExternalFlows there = physics.ranks.join(external_flows(physics, u));
  if (!std::isfinite(there.flows.gross) || there.reacting == 0)
    fill(u.values, outside.max + 1e-3 * neutral);
}

// Starts from the one value that balances the flows. The solve then works on differences alone,
// and loses nothing when they are a millikelvin on top of 300 K.
void set_first_guess(const Physics& physics, const Field<double>& u) {
  const double absolute_zero = -physics.problem.kelvin_at_zero();
  double value = physics.radiates() ? 1000 : 0;
  for (int round = 0; round < 100; ++round) {
    fill(u.values, value);
    const ExternalFlows total = physics.ranks.join(external_flows(physics, u));
    if (!(total.slope > 0) && physics.radiates() && value < absolute_zero) {
      throw InputError(
          "there is no steady state: sources and fluxes take more heat than radiation from the "
          "surroundings can bring, even at absolute zero");
    }
    if (!(total.slope > 0)) return;
    const double change = total.flows.net / total.slope;
    if (!(std::abs(change) > 1e-13 * std::abs(value))) return;
    if (!physics.radiates() && round == 2) return;
    value += change;
    // Radiation to absolute zero would only ever creep towards it.

    if (physics.radiates() && std::abs(value - absolute_zero) < 1e-6)
      return fill(u.values, absolute_zero);
  }
}

// An island is a part that no Dirichlet or Robin face reaches, so its sources and fluxes must sum
// to 0. With a uniform u, the residual is just those.
void require_balanced_islands(const Physics& physics, solve::Solver& solver) {
  const Layout layout = physics.layout;
  const Box grid = physics.problem.grid.box();
  const Array<double> given = solver.residual();
  const Array<double> ratio = solver.weights();
  for_each_index(
      "nijimi::steady::gross", layout.size,
      KOKKOS_LAMBDA(Count n) { ratio(n) = std::abs(given(n)); });
  solver.divide_on_islands();
  const FirstCell first = physics.ranks.join(reduce_cells<FirstCell>(
      "nijimi::steady::unbalanced", layout.block,
      KOKKOS_LAMBDA(int i, int j, int k, FirstCell& found) {
        if (std::abs(ratio(layout.offset(i, j, k))) > 1e-11) found.join({grid.position({i, j, k})});
      }));
  if (!first.is_found()) return;
  const Grid& whole = physics.problem.grid;
  throw InputError(
      "there is no steady state: the part that includes " +
      whole.describe(whole.centre(grid.cell_at(first.position))) +
      " has a net source or flux, and no value, convection or radiation side to balance it");
}

// An island keeps the heat that it started with.
void restore_island_heat(const Physics& physics, solve::Solver& solver, const Field<double>& u) {
  const Medium medium = physics.medium;
  Field<double> missing = u;
  missing.values = solver.residual();
  fill(missing.values, 0.0);
  physics.set_initial(missing);
  const Array<double> shift = solver.weights();
  for_each_cell(
      "nijimi::steady::island_heat", u.layout.block, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = u.layout.offset(i, j, k);
        shift(cell) = medium.capacity(cell);
        missing[cell] = shift(cell) * (missing[cell] - u[cell]);
      });
  solver.divide_on_islands();
  for_each_cell(
      "nijimi::steady::island_shift", u.layout.block,
      KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) += shift(u.layout.offset(i, j, k)); });
}

class SteadyScheme : public TimeScheme<double> {
 public:
  SteadyScheme(const Physics& physics, const Method& method)
      : physics_(physics), goal_{method.steady_residual, method.steady_balance}, newton_(physics) {}

  void advance(Field<double>& u, Clock& clock, double /*stop*/, Count /*most_steps*/) override {
    const Equation equation{physics_, 0, {}};
    (physics_.reactions.exist() ? set_first_guess_of_reaction : set_first_guess)(physics_, u);
    solve::Solver& first = newton_.solver_for(equation, u);
    const bool has_islands = first.has_islands();
    if (has_islands) {
      equation.defect(u, newton_.scale(), first.residual());
      require_balanced_islands(physics_, first);
      if (physics_.medium.has_varying_capacity() && physics_.problem.initial.varies_in_space) {
        throw InputError(
            "a part that nothing holds keeps its initial heat, and with a capacity "
            "table or melting that needs [time]");
      }
    }

    const Newton::Outcome outcome = newton_.solve(equation, u, goal_);
    clock.iterations = outcome.iterations;
    if (!outcome.has_converged && outcome.may_run_away) {
      throw RunFailure(
          "no steady state was found: a source grows with u, and may do so faster than heat can "
          "leave; [time] shows whether it runs away");
    }
    if (!outcome.has_converged) {
      throw RunFailure("the steady solve did not converge: after " +
                       std::to_string(outcome.iterations) + " iterations the residual is " +
                       brief(outcome.residual) + " of the first");
    }
    if (has_islands) restore_island_heat(physics_, newton_.solver_for(equation, u), u);
    inflow_ = external_flows(physics_, u).flows_to_balance(Balance::steady_limit);
  }

  Inflow take_inflow() override { return {std::exchange(inflow_, {})}; }

 private:
  const Physics& physics_;
  Newton::Goal goal_;
  Newton newton_;
  Flows inflow_;
};

}  // namespace

std::unique_ptr<TimeScheme<double>> make_steady_scheme(Physics& physics, const Method& method) {
  return std::make_unique<SteadyScheme>(physics, method);
}

}  // namespace nijimi::diffusion
