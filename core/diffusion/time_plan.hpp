#pragma once

#include <optional>

#include "case/time_course.hpp"
#include "diffusion/case.hpp"
#include "diffusion/explicit/step_lengths.hpp"
#include "diffusion/physics/material_map.hpp"

namespace nijimi::diffusion {

// The sources, and the values on sides and regions.
std::vector<Forcing> forcings_of(const DiffusionCase& problem, const MaterialMap& material_map,
                                 double stable_step);

// Which scheme a case gets. It depends on the case alone, never on the hardware.
struct TimePlan {
  enum class Kind { steady, explicit_steps, implicit_steps };

  Kind kind = Kind::steady;
  std::optional<double> step;  // the longest; none if steady, or chosen by the error as it goes
  std::optional<Count> steps;
  std::vector<EqualSteps> explicit_steps;
  // After so many implicit steps, explicit ones would have been cheaper, and take over.
  std::optional<Count> handover;

  TimePlan(const DiffusionCase& problem, const TimeCourse& course, bool is_uniform,
           double stable_step);
};

}  // namespace nijimi::diffusion
