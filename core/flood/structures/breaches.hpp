#pragma once

#include "flood/structures/fittings.hpp"

namespace nijimi::flood {

// The levees' faces, and when their breaches open. It must be the first to add settings.
class Breaches {
 public:
  Breaches(const Domain& domain, Fittings& fittings, std::vector<std::string>& notes);

  bool watches_rivers() const;

  // Starts those that the water has reached.
  void watch(double time, const std::vector<double>& pool_levels);

  // Sets how far each has gone, in the middle of a step.
  void set_time(const Period& step, std::vector<ControlSetting>& settings) const;

  std::vector<double> starts;  // by breach; infinite until the water starts it

 private:
  struct Trigger {
    std::vector<int> cells, pools;
  };

  const Domain& domain_;
  const WatchedCells& watched_;
  std::vector<Trigger> triggers_;
};

}  // namespace nijimi::flood
