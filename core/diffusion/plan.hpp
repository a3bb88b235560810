#pragma once

#include <optional>

#include "case/diffusion_case.hpp"

namespace nijimi::diffusion {

// Which scheme a case gets. It depends on the case alone, never on the hardware.
struct Plan {
  enum class Kind { steady, explicit_steps, implicit_steps };

  Kind kind = Kind::steady;
  std::optional<double> step;  // the longest; none if steady, or chosen by the error as it goes
  std::optional<Count> steps;

  Plan(const DiffusionCase& problem, bool is_uniform, double stable_step);

  std::string name() const;
};

}  // namespace nijimi::diffusion
