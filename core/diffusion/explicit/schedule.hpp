#pragma once

#include <memory>

#include "diffusion/explicit/inflow_tally.hpp"
#include "diffusion/explicit/step_lengths.hpp"
#include "diffusion/physics/physics.hpp"

namespace nijimi::diffusion {

// One way to take a pass over memory, of one explicit step or more. The Stepper drives it.
template <class Real>
class Schedule {
 public:
  struct Pass {
    int steps;
    Flows made;  // by the sources of this rank, in those steps
  };

  explicit Schedule(int patches) : tally(patches) {}
  virtual ~Schedule() = default;

  virtual void set_step(double dt) = 0;

  // Gets ready to take u through some steps of a span from number `first` on, as far as its halo
  // allows. Other passes follow at once, until step number `end`. It may set u's ghost cells.
  virtual Pass begin(const Field<Real>& u, const EqualSteps& span, Count first, Count end) = 0;

  // Sets `cells` of v to what u is after those steps. u has a halo that wide wherever there is no
  // wall. `cells` is as Halo::fill_during gives it, so a schedule may write whole packets: what is
  // past its end is a halo or padding.
  virtual void sweep(const Field<const Real>& u, const Field<Real>& v, const Box& cells) = 0;

  // After the sweeps have covered the block. Returns any more heat that sources have made.
  virtual Flows finish(const Field<const Real>& /*u*/, const Field<Real>& /*v*/) { return {}; }

  // What has come through the boundary faces since the last call.
  virtual Inflow take_inflow() { return tally.take(); }

 protected:
  const InflowTally tally;
};

template <class Real>
std::unique_ptr<Schedule<Real>> make_uniform_schedule(const Physics& physics, bool is_blocked);
template <class Real>
std::unique_ptr<Schedule<Real>> make_mixed_blocked_schedule(const Physics& physics);
template <class Real>
std::unique_ptr<Schedule<Real>> make_general_schedule(Physics& physics, bool takes_runs);

// How many steps temporal blocking takes in a pass on this device; 0 if it cannot take the grid.
int uniform_steps_per_pass(const Grid& grid, int widest_halo, bool is_single);
template <int Dimensions>
int mixed_steps_per_pass(const Grid& grid, int widest_halo, bool is_single);

}  // namespace nijimi::diffusion
