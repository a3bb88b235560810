#pragma once

#include "case/time_course.hpp"
#include "diffusion/physics/reactions.hpp"
#include "diffusion/physics/surface.hpp"
#include "grid/halo.hpp"

namespace nijimi::diffusion {

// A case laid out on this rank's block: all but the unknown field. Every time scheme shares it.
// Flows here are divided by the mean cell's volume.
struct Physics : LocalGrid {
  const DiffusionCase& problem;
  Context context;
  double reference;  // what the field measures u from
  Halo halo;         // for one step of the star stencil
  Halo pass_halo;    // for a whole pass of them
  Medium medium;
  Surface surface;
  Sources sources;
  Reactions reactions;
  std::vector<double> volumes;  // by material, over all ranks
  std::vector<Gauge> gauges;
  LayerRises gauge_rises;
  std::vector<std::string> notes;
  double stable_step;  // the least of capacity over the sum of conductances; may be infinite
  std::vector<Forcing> forcings;
  TimeCourse course;

  Physics(const DiffusionCase& given, const Context& where, const LocalGrid& local, double zero = 0)
      : Physics(given, where, local, zero, MaterialMap(given, local)) {}

  void set_time(const TimeAverage& when) {
    surface.set_time(when);
    sources.set_time(when);
    reactions.set_time(when);
  }

  // Sets the block of u to the case's initial value.
  template <class Real>
  void set_initial(const Field<Real>& u) const;

  bool radiates() const;
  // Whether what cells conduct, hold or make depends on u.
  bool has_nonlinear_cells() const {
    return medium.has_tables() || (problem.time && medium.has_varying_capacity()) ||
           reactions.exist();
  }
  // With coefficients that never change, too.
  bool is_linear() const;
  // Whether u only rises or only falls, as it does from a level start if all pushes steadily one
  // way.
  bool is_monotonic() const;

 private:
  Physics(const DiffusionCase& given, const Context& where, const LocalGrid& local, double zero,
          const MaterialMap& material_map);
};

}  // namespace nijimi::diffusion
