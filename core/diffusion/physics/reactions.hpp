#pragma once

#include <deque>

#include "diffusion/physics/sources.hpp"
#include "grid/device_geometry.hpp"
#include "model/sampling.hpp"

namespace nijimi::diffusion {

// The sources that depend on u.
class Reactions {
 public:
  // Over this rank's cells. A slope is how fast the gain changes with u.
  struct Total {
    Flows flows;
    double loss_slope = 0, growth_slope = 0;
    double stiffness = 0;  // the sum of |slope × u|

    constexpr void join(const Total& other) {
      flows.join(other.flows);
      loss_slope += other.loss_slope;
      growth_slope += other.growth_slope;
      stiffness += other.stiffness;
    }
  };

  Reactions(const DiffusionCase& problem, const Medium& medium, const Halo& halo,
            const MaterialMap& material_map);

  bool exist() const { return !terms_.empty(); }
  void set_time(const TimeAverage& when);

  // Sets the two fields below for all materials, or for one.
  template <class Real>
  Total evaluate(const Communicator& ranks, const Field<const Real>& u, int material = -1) const;

  Field<const double> gain() const { return gain_; }
  Field<const double> loss_slope() const { return loss_slope_; }

 private:
  struct Term {
    int material;
    Sources weights;
    DeviceFormula response;
  };

  const DiffusionCase& case_;
  Medium medium_;
  DeviceGeometry geometry_;
  std::deque<Term> terms_;
  Field<double> gain_, loss_slope_;
  double time_ = 0;
};

}  // namespace nijimi::diffusion
