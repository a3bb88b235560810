#pragma once

#include "diffusion/implicit/equation.hpp"
#include "diffusion/implicit/linearisation.hpp"

namespace nijimi::diffusion {

// Solves Equations by repeated linear corrections, each from the true defect in double precision.
// That settles what is nonlinear, and also makes up for the linear system's single precision.
class Newton {
 public:
  struct Goal {
    double residual;             // beside the first one
    double balance;              // the net inflow that is not stored, beside the gross flows
    bool follows_trend = false;  // u is likely to move towards the equation's base, and beyond
  };
  struct Outcome {
    bool has_converged = false;
    int iterations = 0;
    double residual = 1;  // beside the first one
    double net_resolution = 0;
    bool may_run_away = false;
  };

  explicit Newton(const Physics& physics);

  Outcome solve(const Equation& equation, const Field<double>& u, const Goal& goal);

  // The linear solver near u. It is built again only if the equation has changed.
  solve::Solver& solver_for(const Equation& equation, const Field<double>& u);

  // Brings conductances near 1, into the range of single precision whatever the units.
  double scale() const { return scale_; }

 private:
  int correct(const Field<double>& u, const solve::Tolerance& tolerance, double reduction,
              double unit);

  const Physics& physics_;
  double scale_ = 1;
  std::optional<Linearisation> linearisation_;
  std::unique_ptr<solve::Solver> solver_;
  double solver_rate_ = 0;
  Array<double> previous_,
      change_;  // u before the last correction, and that; if cells are nonlinear
};

}  // namespace nijimi::diffusion
