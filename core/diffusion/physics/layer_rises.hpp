#pragma once

#include "diffusion/cut/stack.hpp"

namespace nijimi::diffusion {

// What some rises come to under the case's sources, on the host. They depend only on the time, so a
// checkpoint holds nothing of them.
class LayerRises {
 public:
  // The volumes are the materials' whole ones.
  LayerRises(const DiffusionCase& problem, std::span<const double> volumes,
             std::span<const Rise> rises);

  bool exist() const { return !heaters_.empty(); }
  std::vector<double> over(const TimeAverage& when) const;

 private:
  struct Heater {
    Heating layer;
    double steady_source = 0;  // if that does not vary in time
    // Of a moving source, whose past is dear to integrate.
    mutable Period last_period{};
    mutable double last_source = 0;
  };
  struct Term {
    std::size_t rise, heater;
    double weight;
  };

  double negligible_in(int material, const Period& period) const;
  double mean_source(const Heating& layer, const Period& period, double negligible) const;
  double lagging_source(const Heater& heater, const Period& period, double negligible) const;
  double felt_source(const Heater& heater, const Period& period) const;

  const DiffusionCase& case_;
  std::size_t count_;
  std::vector<Heater> heaters_;
  std::vector<Term> terms_;
  std::vector<Bounds> regions_;  // by material
};

}  // namespace nijimi::diffusion
