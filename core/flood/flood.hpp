#pragma once

#include "case/time_course.hpp"
#include "flood/surface/areal_source.hpp"
#include "flood/works.hpp"

namespace nijimi::flood {

// Cubic metres.
struct WaterBudget {
  CompensatedSum rain, infiltration, inflow, outflow;

  void join(const WaterBudget& other) {
    rain.join(other.rain);
    infiltration.join(other.infiltration);
    inflow.join(other.inflow);
    outflow.join(other.outflow);
  }
};

// The surface, the rivers and all that feeds them on one rank, and the step that joins them.
class Flood {
 public:
  Flood(const Domain& domain, Works& works, const Method& method);

  // Takes one step towards `stop`, and returns the time that it reached.
  double step(const Clock& clock, double stop);

  // To be called after the water has been set from outside.
  void restart(double time);

  // What has crossed this rank's part of the domain since the last call.
  WaterBudget take_budget();

  // On every rank.
  Readings read_transects(double time);

  const Surface& surface() const { return surface_; }
  const Rivers& rivers() const { return rivers_; }
  Reals soaked() const { return {soaked_.data()}; }

 private:
  CflLimit set_time(const Period& step);
  Period choose_step(double time, double stop);

  const Domain& domain_;
  Works& works_;
  TimeCourse course_;
  Surface surface_;
  ArealSource rain_, conductivity_;
  std::optional<ArealSource> storage_suction_;
  Array<double> soaked_;
  Rivers rivers_;
  Controls controls_;
  double longest_step_;
  WaterBudget budget_;
};

}  // namespace nijimi::flood
