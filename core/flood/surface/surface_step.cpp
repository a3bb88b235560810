// The stages of a step, and the schedule that takes them.

#include "flood/surface/stencil.hpp"
#include "flood/surface/surface.hpp"

#if NIJIMI_ON_HOST
#include "flood/surface/tuned/cpu_rows.hpp"
#elif NIJIMI_ON_CUDA
#include "flood/surface/tuned/gpu_columns.hpp"
#endif

namespace nijimi::flood {
namespace {

// A sequence with any pattern would be felt by the flow, whose rounding it would then bias.
std::uint32_t dither_of(Count step, int use) {
  std::uint64_t bits = static_cast<std::uint64_t>(3 * step + use + 1);
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31U) * 0xD1B54A32D192ED03;
  return static_cast<std::uint32_t>(bits >> 32U);
}

template <class Real>
WaterArrays<Real> arrays_of(const WaterFields& water) {
  return {water.depth.as<Real>(), water.u.as<Real>(), water.v.as<Real>()};
}

template <class Real, StageKind Kind>
void run_cell_by_cell(const Stage<Real, Kind>& stage, const Tiles& tiles) {
  for_each_costly_index(
      "nijimi::flood::surface", tiles.places.count(), KOKKOS_LAMBDA(Count tile) {
        if (!tiles.is_awake(tile)) return;
        const Box cells = tiles.cells(tile);
        StageTotals total;
        for (Count n = 0; n < cells.count(); ++n) total.join(step_cell(stage, cells.cell_at(n)));
        tiles.template add<Kind>(tile, total);
      });
}

}  // namespace

void Surface::begin_step(Count number) {
  step_number_ = number;
  state_.dither = dither_of(number, 0);
}

template <class Real, StageKind Kind>
void Surface::run_stage(const Period& period, const Weather& weather, const Controls& controls) {
  using ThisStage = Stage<Real, Kind>;
  const Grid& grid = domain_.problem.grid;
  const double dt = period.length();
  const bool is_corrector = Kind == StageKind::corrector;
  SurfaceState from = state_;
  if (is_corrector) from.water = next_;
  fill_halo(from.water);

  // The depths at a cell's four faces add up to four times its own.
  const auto fastest = [&](int axis) {
    return ThisStage::order == 2 ? grid.spacing(axis) / (4 * dt) : wall_height;
  };
  const auto by_axis = [](const auto& value_of) {
    return std::array{static_cast<Real>(value_of(0)), static_cast<Real>(value_of(1))};
  };
  const ThisStage stage{state_.terrain,
                        controls(from, ThisStage::weight * dt, {fastest(0), fastest(1)}),
                        arrays_of<Real>(from.water),
                        arrays_of<Real>(is_corrector ? state_.water : next_),
                        {maps_.max_depth.as<Real>(), maps_.max_speed.as<Real>(),
                         maps_.hazard.as<Real>(), maps_.arrival.as<Real>()},
                        weather,
                        dt,
                        static_cast<float>(4 * gravity * ThisStage::reach * dt),
                        by_axis([&](int axis) { return dt / grid.spacing(axis); }),
                        by_axis(fastest),
                        static_cast<Real>(domain_.problem.arrival_depth),
                        static_cast<Real>(period.to),
                        dither_of(step_number_, is_corrector ? 2 : 1)};
#if NIJIMI_ON_HOST || NIJIMI_ON_CUDA
  const bool fits = NIJIMI_ON_HOST || ground_.size() <= std::numeric_limits<unsigned>::max();
  if (method_.is_tuned && fits) return run_tuned(stage, tiles_);
#endif
  run_cell_by_cell(stage, tiles_);
}

template <class Real>
void Surface::run_stages(const Period& period, const Weather& weather, const Controls& controls) {
  if (domain_.problem.order == 1) {
    run_stage<Real, StageKind::euler>(period, weather, controls);
    std::swap(state_.water, next_);
  } else {
    run_stage<Real, StageKind::predictor>(period, weather, controls);
    run_stage<Real, StageKind::corrector>(period, weather, controls);
  }
}

void Surface::step(const Period& period, const Weather& weather, bool is_raining,
                   const Controls& controls) {
  tiles_.skips_dry = method_.is_tuned && !is_raining;
  if (method_.is_single)
    run_stages<float>(period, weather, controls);
  else
    run_stages<double>(period, weather, controls);
}

}  // namespace nijimi::flood
