#pragma once

// The order of a step: Wicker and Skamarock's three Runge–Kutta stages, each with its substeps.

#include "atmosphere/moisture/transport.hpp"
#include "atmosphere/storage.hpp"
#include "grid/halo.hpp"

namespace nijimi::atmosphere {

template <class Real>
class Stepper {
 public:
  Stepper(const Domain& domain, Storage<Real>& storage);

  // Fills the present state's halo and ghosts.
  void share_state();
  // Does that and diagnoses it, which must follow any change that is not a step.
  void refresh() { refresh(storage_.now); }

  // Over all ranks: minus one over the longest stable step, and the cell that sets it. It is not
  // finite where the air has blown up.
  Lowest strictest_cell() const;

  void step(double seconds);

  Transport<Real>& transport() { return transport_; }

 private:
  void fill_ghosts(const State<Real*>& state) const;
  std::vector<Real*> arrays_of(const State<Real*>& state) const;
  void refresh(const State<Real*>& state);
  template <bool Mixes>
  void find_transport(const Stage<Real>& stage) const;
  void find_slow_terms(const Stage<Real>& stage) const;
  template <bool TakesMeans>
  void take_substeps(int count, double seconds);

  const Domain& domain_;
  const AtmosphereCase& case_;
  Storage<Real>& storage_;
  Halo wide_, narrow_;
  Transport<Real> transport_;
};

}  // namespace nijimi::atmosphere
