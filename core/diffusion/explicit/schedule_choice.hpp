#pragma once

#include "diffusion/case.hpp"

namespace nijimi::diffusion {

// The order in which explicit steps update the cells. None changes a bit of the result.
struct ScheduleChoice {
  enum class Kind {
    uniform_blocked,  // temporal blocking in one material
    reference,        // reference.hpp, a step at a time
    mixed_blocked,    // temporal blocking through many
    mixed_runs,       // a step at a time, with runs of like cells sharing their coefficients
    general           // a step at a time, cell by cell
  };

  Kind kind;
  const char* name;
  int steps_per_pass;
};

// The fastest schedule that supports all that the case has.
ScheduleChoice choose_schedule(const DiffusionCase& problem, const Partition& partition,
                               const Method& method, bool has_irregular_cells);

// This rank's part of the grid, with the halo that its schedule needs if no cell is irregular.
LocalGrid local_grid_for(const DiffusionCase& problem, const Communicator& ranks,
                         const Method& method);

// Between two cells of the first material, per volume; 0 along an axis that the grid lacks.
Point first_conductances(const DiffusionCase& problem);

// Equal cells of one constant material, no source, and linear sides that never vary.
bool is_uniform(const DiffusionCase& problem);

}  // namespace nijimi::diffusion
