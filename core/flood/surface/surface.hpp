#pragma once

#include "flood/surface/domain.hpp"
#include "flood/surface/surface_state.hpp"
#include "flood/surface/tiles.hpp"

namespace nijimi::flood {

struct FloodMaps {
  Reals max_depth, max_speed, hazard, arrival;
};

// The ground of one rank's block, the water on it, and their steps.
class Surface {
 public:
  static double bytes_per_cell(bool is_single);

  Surface(const Domain& domain, const Method& method);

  const SurfaceState& state() const { return state_; }
  const FloodMaps& maps() const { return maps_; }
  Reals ground() const { return {ground_.data()}; }

  // Marks the faces of this rank's cells that are controlled, by a bit for each side. A cell's
  // place in the list is that of its gain. Every rank calls it, once.
  void set_controls(const std::vector<Cell>& cells, const std::vector<std::uint8_t>& sides);

  // For a cell, of any rank, that water may be brought to while all round it is dry.
  void keep_awake(const Cell& cell);

  // To be called before the first step, and after the water has been set from outside.
  void restart();

  // Readies the state for pouring in the step with this number.
  void begin_step(Count number);

  // For a look at the flows between steps.
  void fill_halo() const { fill_halo(state_.water); }

  // Is given the water that a stage starts from, the time for which that stage's flows count, and
  // the fastest outflows along x and y. Returns the gains of the controlled cells.
  using Controls =
      std::function<const ControlGain*(const SurfaceState&, double, std::array<double, 2>)>;

  // Starts the work of a step, which end_step() waits for. That returns the depths that soaked in.
  void step(const Period& period, const Weather& weather, bool is_raining,
            const Controls& controls);
  double end_step();

  double fastest_wave() const { return fastest_wave_; }

 private:
  Reals allocate(const char* label);
  void set_ground();
  void set_initial_water();
  void fill_halo(const WaterFields& water) const;
  template <class Real, StageKind Kind>
  void run_stage(const Period& period, const Weather& weather, const Controls& controls);
  template <class Real>
  void run_stages(const Period& period, const Weather& weather, const Controls& controls);

  const Domain& domain_;
  Method method_;
  Exchange halo_;
  Array<int> strips_, control_slots_;
  Array<double> ground_;
  Array<float> manning_;
  Array<std::int32_t> marks_;
  std::vector<Array<float>> singles_;
  std::vector<Array<double>> doubles_;
  SurfaceState state_;
  WaterFields next_;
  FloodMaps maps_;
  Tiles tiles_{};
  std::vector<std::int8_t> awake_at_start_;
  Array<std::int8_t> awake_for_;
  Array<TileTotals> tile_totals_;
  Count step_number_ = 0;
  double fastest_wave_ = 0;
};

}  // namespace nijimi::flood
