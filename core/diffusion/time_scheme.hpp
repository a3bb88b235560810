#pragma once

#include <memory>

#include "diffusion/physics/inflow.hpp"
#include "diffusion/physics/physics.hpp"
#include "model/model.hpp"

namespace nijimi::diffusion {

// A way to take u through time, or straight to its end.
template <class Real>
class TimeScheme {
 public:
  virtual ~TimeScheme() = default;

  virtual void advance(Field<Real>& u, Clock& clock, double stop, Count most_steps) = 0;

  // What has entered this rank's cells since the last call. In a steady state, the rate.
  virtual Inflow take_inflow() = 0;

  // Until peaks are next to be looked for. It does not depend on where the run has paused.
  virtual Count steps_to_look(const Clock& /*clock*/) { return 1; }

  // The length of the step that led here, or 0 if it was not explicit.
  virtual double last_explicit_step(const Clock& /*clock*/) const { return 0; }

  // An estimate of how far rounding has moved u, which the balance need not show.
  virtual double rounding_error() const { return 0; }

  // From implicit steps to explicit ones.
  virtual bool has_handed_over() const { return false; }

  // The numbers that a checkpoint must keep, by name.
  virtual std::map<std::string, double*> state() { return {}; }
};

std::unique_ptr<TimeScheme<double>> make_implicit_scheme(Physics& physics);
std::unique_ptr<TimeScheme<double>> make_steady_scheme(Physics& physics, const Method& method);

}  // namespace nijimi::diffusion
