#pragma once

#include "diffusion/stepper.hpp"
#include "diffusion/time_scheme.hpp"

namespace nijimi::diffusion {

// Forward Euler. The span from one stop to the next is cut into equal steps.
template <class Real>
class ExplicitScheme : public TimeScheme<Real> {
 public:
  ExplicitScheme(Physics& physics, const Method& method, double longest_step)
      : longest_step_(longest_step), stepper_(make_stepper<Real>(physics, method)) {}

  void advance(Field<Real>& u, Clock& clock, double stop, Count most_steps) override {
    const Count steps = steps_across(stop - last_stop_, longest_step_);
    const double dt = (stop - last_stop_) / static_cast<double>(steps);
    const auto first = static_cast<Count>(steps_since_stop_);
    const Count end = first + std::min(most_steps, steps - first);
    stepper_->step(u, last_stop_, dt, first, end);

    clock.steps += end - first;
    steps_since_stop_ = static_cast<double>(end < steps ? end : 0);
    if (end == steps) last_stop_ = stop;
    clock.time = last_stop_ + steps_since_stop_ * dt;
  }

  Flows take_inflow() override { return stepper_->take_inflow(); }

  std::map<std::string, double*> state() override {
    return {{"last_stop", &last_stop_}, {"steps_since_stop", &steps_since_stop_}};
  }

 private:
  double longest_step_;
  std::unique_ptr<Stepper<Real>> stepper_;
  double last_stop_ = 0;
  double steps_since_stop_ = 0;
};

}  // namespace nijimi::diffusion
