#pragma once

#include "diffusion/explicit/schedule.hpp"

namespace nijimi::diffusion {

// Takes explicit steps by the schedule that suits the case. It holds a second field, and swaps it
// with u.
template <class Real>
class Stepper {
 public:
  // The physics lies on the local_grid_for() the case and the method.
  Stepper(Physics& physics, const Method& method);

  // Takes steps number `first` to `end` − 1 of a span.
  void step(Field<Real>& u, const EqualSteps& span, Count first, Count end);

  // What has entered this rank's cells since the last call.
  Inflow take_inflow();

 private:
  const Physics& physics_;
  std::unique_ptr<Schedule<Real>> schedule_;
  Field<Real> v_;
  Flows made_;
};

}  // namespace nijimi::diffusion
