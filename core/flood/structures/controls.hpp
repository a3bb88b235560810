#pragma once

#include "flood/structures/control.hpp"
#include "flood/surface/surface.hpp"

namespace nijimi::flood {

// The controls of this rank's cells, at work on the device.
class Controls {
 public:
  Controls(std::vector<Control> controls, const Grid& grid, Surface& surface,
           const double* pool_levels);

  void set(const std::vector<ControlSetting>& settings);
  const ControlSetting* settings() const { return settings_on_device_.data(); }

  // Finds what they bring to their cells in a stage, and counts it for so long.
  const ControlGain* apply(const SurfaceState& land, double time,
                           std::array<double, 2> fastest) const;

  // Through the edges, since the last call.
  BoundaryVolumes take_volumes();

  // Out of this rank's cells of land through any of their faces, per length, as the water stands.
  std::vector<double> outflows(const SurfaceState& land, const std::vector<Face>& faces,
                               int order) const;

 private:
  std::array<double, 2> spacing_;
  const double* pool_levels_;
  Array<Control> controls_;  // in the order of their cells
  Array<int> firsts_;        // by cell with controls, and one more
  Array<ControlGain> gains_;
  std::vector<ControlSetting> settings_;
  Array<ControlSetting> settings_on_device_;
};

}  // namespace nijimi::flood
