#pragma once

#include "base/box.hpp"

namespace nijimi {

// Batches of steps are short enough to answer a signal promptly, and long enough to cost nothing.
class BatchSize {
 public:
  explicit BatchSize(Count steps_per_pass) : least_(steps_per_pass), steps_(steps_per_pass) {}

  Count steps() const { return steps_; }

  void adjust(Count taken, double seconds) {
    if (taken != steps_) return;
    if (seconds < 0.1) steps_ *= 2;
    if (seconds > 0.5 && steps_ > least_) steps_ /= 2;
  }

 private:
  Count least_, steps_;
};

}  // namespace nijimi
