#pragma once

#include "diffusion/physics/physics.hpp"

namespace nijimi::diffusion {

// What the boundary faces and the sources of one rank give, at one u.
struct ExternalFlows {
  Flows flows;
  Extremes outside;           // of the held and ambient values
  double slope = 0;           // how fast the net falls as all of u rises
  double resolution = 0;      // how much the flows change with the last bit of u
  double reacting = 0;        // the part of that which is in sources
  bool may_run_away = false;  // somewhere, a source grows with u

  constexpr void join(const ExternalFlows& other) {
    outside.join(other.outside);
    flows.join(other.flows);
    slope += other.slope;
    resolution += other.resolution;
    reacting += other.reacting;
    may_run_away = may_run_away || other.may_run_away;
  }

  // A balance is net / gross, and must be within `limit`. No solve can bring the net below what
  // the last bit of u changes, so the gross is raised until that much passes.
  Flows flows_to_balance(double limit) const {
    return {flows.net, flows.gross + 4 * resolution / limit};
  }
};

// How far a u is from solving an Equation, over all ranks.
struct Defect {
  double norm = 0;
  double norm_resolution = 0;
  double net = 0;  // inflow less storage
  double net_resolution = 0;
  double gross = 0;
  double size = 0;  // the sum of its sizes, which holds even where the squares overflow
  bool may_run_away = false;
};

// gain(u) = rate × the heat from base to u, in each solved cell: a stage of an implicit step, or
// the steady state if the rate is 0. The physics has been set to the time wanted.
struct Equation {
  const Physics& physics;
  double rate = 0;
  Field<const double> base;

  // Sets the block of `residual` to the gain that is not stored, times `scale`.
  Defect defect(const Field<double>& u, double scale, const Array<double>& residual) const;
};

ExternalFlows external_flows(const Physics& physics, const Field<const double>& u);

}  // namespace nijimi::diffusion
