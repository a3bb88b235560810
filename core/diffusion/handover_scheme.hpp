#pragma once

#include "diffusion/explicit/explicit_scheme.hpp"

namespace nijimi::diffusion {

// Implicit steps, unless they come to cost more than explicit ones would for the whole run. Then
// those take over, so a wrong guess at which is cheaper never costs more than a few times as much.
class HandoverScheme : public TimeScheme<double> {
 public:
  HandoverScheme(Physics& physics, const Method& method, Count implicit_steps)
      : physics_(physics),
        method_(method),
        implicit_steps_(implicit_steps),
        implicit_(make_implicit_scheme(physics)) {}

  void advance(Field<double>& u, Clock& clock, double stop, Count most_steps) override {
    if (const Count left = implicit_steps_ - static_cast<Count>(steps_taken_); left > 0) {
      const Count before = clock.steps;
      implicit_->advance(u, clock, stop, std::min(most_steps, left));
      steps_taken_ += static_cast<double>(clock.steps - before);
      return;
    }
    steps_taken_ = static_cast<double>(implicit_steps_ + 1);
    explicit_scheme().advance(u, clock, stop, most_steps);
  }

  Count steps_to_look(const Clock& clock) override {
    return steps_taken_ < static_cast<double>(implicit_steps_)
               ? 1
               : explicit_scheme().steps_to_look(clock);
  }

  double last_explicit_step(const Clock& clock) const override {
    return has_handed_over() && explicit_ ? explicit_->last_explicit_step(clock) : 0;
  }

  Inflow take_inflow() override {
    Inflow inflow = implicit_->take_inflow();
    if (explicit_) inflow.join(explicit_->take_inflow());
    return inflow;
  }

  std::map<std::string, double*> state() override {
    auto numbers = implicit_->state();
    numbers["implicit_steps"] = &steps_taken_;
    return numbers;
  }

  bool has_handed_over() const override {
    return steps_taken_ > static_cast<double>(implicit_steps_);
  }

 private:
  ExplicitScheme<double>& explicit_scheme() {
    return explicit_ ? *explicit_
                     : explicit_.emplace(physics_, method_,
                                         lay_explicit_steps(physics_.problem, physics_.course,
                                                            physics_.stable_step));
  }

  Physics& physics_;
  Method method_;
  Count implicit_steps_;
  // Implicit ones; one more than their limit once explicit ones have begun.
  double steps_taken_ = 0;
  std::unique_ptr<TimeScheme<double>> implicit_;
  std::optional<ExplicitScheme<double>> explicit_;
};

}  // namespace nijimi::diffusion
