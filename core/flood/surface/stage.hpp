#pragma once

// One stage of a step, for one cell. The schedules in tuned/ decide only when cells take it.

#include "flood/surface/reconstruction.hpp"
#include "grid/sparse_layout.hpp"

namespace nijimi::flood {

// First order takes one Euler stage. Second order takes Heun's two: the corrector ends half way
// between the start and an Euler stage from the prediction.
enum class StageKind { euler, predictor, corrector };

constexpr int order_of(StageKind kind) { return kind == StageKind::euler ? 1 : 2; }

// A quantity that is one number, and a field to add to that if there is one.
struct CellValues {
  double everywhere = 0;
  const double* by_cell = nullptr;

  constexpr double operator[](Count cell) const {
    return by_cell != nullptr ? everywhere + by_cell[cell] : everywhere;
  }
};

struct Weather {
  static constexpr double mm_per_hour = 1e-3 / 3600;  // in metres per second

  CellValues rain, conductivity;  // mm per hour
  CellValues storage_suction;     // Green and Ampt's suction times deficit
  double* soaked = nullptr;       // the depth so far, if the soil fills

  constexpr bool is_uniform() const {
    return rain.by_cell == nullptr && conductivity.by_cell == nullptr && soaked == nullptr;
  }

  // The depth that ponded soil takes in a time. Green and Ampt's rate K (1 + S / F) is taken at the
  // middle of that depth, which is exact as F starts from 0.
  NIJIMI_INLINE double capacity(Count cell, double time) const {
    const double steady = conductivity[cell] * (mm_per_hour * time);
    if (soaked == nullptr) return steady;
    const double lead = soaked[cell] - steady / 2;
    const double drive = 2 * steady * (soaked[cell] + storage_suction[cell]);
    const double root = std::sqrt(lead * lead + drive);
    return lead > 0 ? drive / (root + lead) : root - lead;
  }

  constexpr void soak(Count cell, double depth) const {
    if (soaked != nullptr) soaked[cell] += depth;
  }
};

template <class Real>
struct WaterArrays {
  Real *depth, *u, *v;

  constexpr Water<Real> operator[](Count cell) const { return {depth[cell], u[cell], v[cell]}; }
};

// Kept up to date at every step.
template <class Real>
struct MapArrays {
  Real *max_depth, *max_speed, *hazard;
  Real* arrival;  // the time; negative until the water has come
};

// What the controlled faces of a cell bring it in a second: depth, and momentum along x and y.
using ControlGain = Gain<double>;

// A cell's surroundings in one word. From the lowest: a bit for each side that is controlled, the
// leading 12 bits of g n² times its width, and a signed byte for each component of its bank's
// direction.
struct Marks {
  std::int32_t word;

  static constexpr Marks of_bank(int x, int y) { return {x * (1 << 24) + (y & 0xFF) * (1 << 16)}; }
  NIJIMI_INLINE static Marks of_friction(float friction) {
    return {std::bit_cast<std::int32_t>(friction) >> 15 & 0xFFF0};
  }

  constexpr int controls() const { return word & 0xF; }
  constexpr int bank(int axis) const { return axis == 0 ? word >> 24 : word << 8 >> 24; }

  NIJIMI_INLINE float critical_fall(float depth) const {
    return std::bit_cast<float>((word & 0xFFF0) << 15) * rough_inverse_cube_root(depth);
  }

  template <class Real>
  NIJIMI_INLINE Surroundings<Real> along(int axis, Real depth) const {
    return {(word >> 2 * axis & 1) != 0, (word >> 2 * axis & 2) != 0, bank(axis), bank(1 - axis),
            critical_fall(static_cast<float>(depth))};
  }
};

// The fixed part of the surface. Cells that are not land have ground at wall_height or above.
struct Terrain {
  SparseLayout layout;
  const double* ground;  // never in single precision, so that its height does no harm
  float uniform_manning;
  const float* manning;  // if it varies
  const std::int32_t* marks;
  const int* control_slots;  // by cell, if it has controls: its place among the gains

  constexpr float manning_of(Count cell) const {
    return manning != nullptr ? manning[cell] : uniform_manning;
  }
  constexpr Marks marks_of(Count cell) const { return {marks[cell]}; }
};

// What a stage needs of a cell beside the water round it.
template <class Real>
struct CellRecord {
  float manning;
  Real max_depth;
  Water<Real> start;  // of the step
};

// And what it needs only if the cell is flooded.
template <class Real>
struct FloodRecord {
  Real max_speed, hazard;
};

// Depths, over a stage.
template <class Real>
struct CellWeather {
  Real rain, capacity;
};

// A cell at the end of a stage, but for friction.
template <class Real>
struct Unresisted {
  Real depth;
  Real wetted;  // the depth before any soaked in
  Real momentum_x, momentum_y, momentum;
};

template <class Real>
struct CellOutcome {
  float wave;  // 0 only if the cell is dry
  Real soaked, depth, speed;
};

// The speed that limits the step. Second order keeps the water itself under a quarter of a cell.
template <int Order, class Real>
NIJIMI_INLINE float wave_speed(const Water<Real>& water) {
  const auto speed = static_cast<float>(greater(std::abs(water.along), std::abs(water.across)));
  const float wave = square_root(static_cast<float>(Real{gravity} * water.depth));
  return speed + (Order == 1 ? wave : greater(wave, 0.875F * speed));
}

// A GPU saves the write, and a CPU the branch.
template <class Real>
NIJIMI_INLINE void store_if(bool condition, Real& place, Real value) {
#ifdef __CUDA_ARCH__
  if (condition) place = value;
#else
  const Real old = place;
  place = condition ? value : old;
#endif
}

template <class Real, StageKind Kind>
struct Stage {
  static constexpr int order = order_of(Kind);
  static constexpr bool updates_maps = Kind != StageKind::predictor;
  // Of the step, for which this stage's rates count.
  static constexpr double weight = Kind == StageKind::euler ? 1 : 0.5;
  // Of the step, over which it applies them.
  static constexpr double reach = Kind == StageKind::corrector ? 0.5 : 1;
  static constexpr Real trace = 0x1p-50;  // keeps the roots within their range

  Terrain terrain;
  const ControlGain* control_gains;
  WaterArrays<Real> from, to;  // the corrector finds the start of the step in `to`
  MapArrays<Real> maps;
  Weather weather;
  double dt;
  float friction_scale;  // 4 g times the time that friction acts for
  std::array<Real, 2> dt_per_spacing, fastest_outflow;
  Real arrival_depth, end_time;
  std::uint32_t dither;

  NIJIMI_INLINE CellRecord<Real> record_of(Count cell, float manning) const {
    CellRecord<Real> record{manning, 0, {}};
    if constexpr (updates_maps) record.max_depth = maps.max_depth[cell];
    if constexpr (Kind == StageKind::corrector) record.start = to[cell];
    return record;
  }

  NIJIMI_INLINE FloodRecord<Real> flood_record_of(Count cell) const {
    if constexpr (!updates_maps) return {};
    return {maps.max_speed[cell], maps.hazard[cell]};
  }

  NIJIMI_INLINE CellWeather<Real> weather_at(Count cell) const {
    return {static_cast<Real>(weather.rain[cell] * (Weather::mm_per_hour * dt)),
            static_cast<Real>(weather.capacity(cell, weight * dt) * (reach / weight))};
  }

  // Over a whole step.
  NIJIMI_INLINE Gain<Real> joined(const Gain<Real>& x, const Gain<Real>& y) const {
    const auto [per_x, per_y] = dt_per_spacing;
    return {fma(per_x, x.volume, per_y * y.volume), fma(per_x, x.along, per_y * y.across),
            fma(per_x, x.across, per_y * y.along)};
  }

  NIJIMI_INLINE Gain<Real> with_controls(const Gain<Real>& gain, Count cell) const {
    const ControlGain& more = control_gains[terrain.control_slots[cell]];
    return {gain.volume + static_cast<Real>(dt * more.volume),
            gain.along + static_cast<Real>(dt * more.along),
            gain.across + static_cast<Real>(dt * more.across)};
  }

  NIJIMI_INLINE Unresisted<Real> unresisted(std::uint32_t cell_dither, const Water<Real>& water,
                                            const Gain<Real>& gain,
                                            const CellWeather<Real>& weather_here,
                                            const CellRecord<Real>& record) const {
    Real before = water.depth;
    Real change = gain.volume + weather_here.rain;
    Real momentum_x = fma(water.depth, water.along, gain.along);
    Real momentum_y = fma(water.depth, water.across, gain.across);
    if constexpr (Kind == StageKind::corrector) {
      before = record.start.depth;
      change = Real{0.5} * (water.depth - before + change);
      momentum_x = Real{0.5} * fma(before, record.start.along, momentum_x);
      momentum_y = Real{0.5} * fma(before, record.start.across, momentum_y);
    }
    // The step keeps this from going below 0 by more than round-off.
    const Real wetted = greater(before + change, Real{0});
    const Real depth =
        zero_if(wetted <= weather_here.capacity,
                std::abs(deepened(before, change - weather_here.capacity, cell_dither)));
    return {depth, wetted, momentum_x, momentum_y,
            square_root(fma(momentum_x, momentum_x, fma(momentum_y, momentum_y, trace * trace)))};
  }

  NIJIMI_INLINE Real resistance(const Unresisted<Real>& water, float manning) const {
    return manning_resistance(water.wetted + trace, water.momentum,
                              friction_scale * manning * manning);
  }

  // Writes the cell's new water.
  NIJIMI_INLINE CellOutcome<Real> settle(Count cell, const Unresisted<Real>& water, Real resistance,
                                         const CellWeather<Real>& weather_here) const {
    const Real moving = 2 * reciprocal(resistance);
    const Real per_momentum = water.depth > Real{still_depth} ? moving : 0;
    const Water<Real> next{water.depth, water.momentum_x * per_momentum,
                           water.momentum_y * per_momentum};
    to.depth[cell] = next.depth;
    to.u[cell] = next.along;
    to.v[cell] = next.across;
    return {wave_speed<order>(next),
            lesser(water.wetted, weather_here.capacity) * Real{weight / reach}, water.depth,
            (water.momentum - trace) * per_momentum};
  }

  NIJIMI_INLINE CellOutcome<Real> advance(Count cell, std::uint32_t cell_dither,
                                          const Water<Real>& water, const Gain<Real>& gain,
                                          const CellWeather<Real>& weather_here,
                                          const CellRecord<Real>& record) const {
    const Unresisted<Real> free = unresisted(cell_dither, water, gain, weather_here, record);
    return settle(cell, free, resistance(free, record.manning), weather_here);
  }

  NIJIMI_INLINE void update_maps(Count cell, const CellOutcome<Real>& outcome,
                                 const CellRecord<Real>& record,
                                 const FloodRecord<Real>& flood) const {
    if constexpr (!updates_maps) return;
    const bool is_flooded = outcome.depth >= arrival_depth;
    const Real hazard = outcome.depth * outcome.speed;
    store_if(outcome.depth > record.max_depth, maps.max_depth[cell], outcome.depth);
    store_if(is_flooded & (record.max_depth < arrival_depth), maps.arrival[cell], end_time);
    store_if(is_flooded & (outcome.speed > flood.max_speed), maps.max_speed[cell], outcome.speed);
    store_if(is_flooded & (hazard > flood.hazard), maps.hazard[cell], hazard);
  }
};

struct StageTotals {
  double fastest_wave = 0;
  double soaked = 0;  // the sum of the depths

  constexpr void join(const StageTotals& other) {
    fastest_wave = greater(fastest_wave, other.fastest_wave);
    soaked += other.soaked;
  }
};

}  // namespace nijimi::flood
