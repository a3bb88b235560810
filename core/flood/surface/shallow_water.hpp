#pragma once

// The shallow-water equations at one face: what flows between two states. docs/flood-method.md
// describes them.

#include "flood/surface/arithmetic.hpp"

namespace nijimi::flood {

inline constexpr double gravity = 9.81;
// Water this thin is kept and counted, but does not move.
inline constexpr double still_depth = 1e-8;
// A wall is a dry cell whose ground is this high.
inline constexpr double wall_height = 1e30;

template <class Real>
struct Water {
  Real depth;
  Real along, across;  // the velocity, along an axis and across it

  constexpr Water turned() const { return {depth, across, along}; }
};

// Per length of face, in the direction of the axis. Each side's own pressure is left out.
template <class Real>
struct FaceFlow {
  Real volume;
  Real momentum_from_before;  // these two differ by the push of a step in the bed
  Real momentum_to_after;
  Real momentum_across;
};

// The critical flow that the wave of a dam break brings to a face. No Riemann problem draws more
// from water that nears the face at `speed`.
template <class Real>
NIJIMI_INLINE Real critical_outflow(Real speed, Real wave) {
  const Real invariant = twice_positive(fma(Real{2}, wave, speed));
  return invariant * invariant * (invariant * Real{1 / (8 * 27 * gravity)});
}

// A face as a step up in the ground: seen in a mirror, if the ground falls along the axis.
template <class Real>
struct Step {
  Real rise;
  Real foot_depth, foot_speed, top_depth, top_speed;
};

template <class Real>
NIJIMI_INLINE Step<Real> step_between(const Water<Real>& before, const Water<Real>& after,
                                      Real rise) {
  const bool rises = rise >= 0;
  return {rise, rises ? before.depth : after.depth, rises ? before.along : -after.along,
          rises ? after.depth : before.depth, rises ? after.along : -before.along};
}

// The water at the foot of a step, as it stands on top of it.
template <class Real>
struct OnStep {
  Real depth;
  Real fall;  // of its surface, times 4g
  Real wanted_speed;
};

// Hydrostatic reconstruction (Audusse and others, 2004) keeps the depth above the step. Here the
// water also speeds up to pass what flows on the top, and pays for that speed with depth as
// Bernoulli says, down to critical flow. So an embankment acts as a weir on any grid.
template <class Real>
NIJIMI_INLINE OnStep<Real> lift_onto_step(const Step<Real>& step) {
  const auto [rise, depth, speed, top_depth, top_speed] = step;
  const Real hidden = lesser(std::abs(rise), depth);
  const Real head = depth - hidden;
  const Real wanted = fma(hidden * (top_depth * top_speed),
                          reciprocal(fma(depth, greater(head, top_depth), Real{1e-30})), speed);
  // Each is 2g times a fall of the surface: that for the wanted speed, and that to critical flow.
  const Real speed_squared = speed * speed;
  const Real bernoulli = fma(wanted, std::abs(wanted), -speed_squared);
  const Real choking = fma(Real{2 * gravity / 3}, head, speed_squared * Real{-2.0 / 3});
  const Real fall = twice_positive(lesser(bernoulli, choking));
  return {fma(fall, Real{-0.25 / gravity}, head), fall, head > 0 ? wanted : 0};
}

// The waves that spread from the top of a step, and the speed at which the foot's water meets them.
template <class Real>
struct WaveFan {
  Real speed, wave, top_wave;
  Real back, forth;  // twice the speeds of the fastest each way
};

template <class Real>
NIJIMI_INLINE WaveFan<Real> wave_fan(const Step<Real>& step, const OnStep<Real>& foot) {
  const Real wave = square_root(Real{gravity} * foot.depth);
  const Real top_wave = square_root(Real{gravity} * step.top_depth);
  const Real fastest = greater(std::abs(step.foot_speed), wave);
  const Real speed = clamped(foot.wanted_speed, -fastest, fastest);
  return {speed, wave, top_wave, -twice_positive(greater(wave - speed, top_wave - step.top_speed)),
          twice_positive(greater(speed + wave, step.top_speed + top_wave))};
}

// The HLL flux (Harten, Lax and van Leer, 1983) on top of a step. At second order, no water leaves
// faster than `fastest`, which keeps depths positive whatever the time step.
template <int Order, class Real>
NIJIMI_INLINE FaceFlow<Real> face_flow(const Step<Real>& step, const OnStep<Real>& foot,
                                       const WaveFan<Real>& fan, Real across_before,
                                       Real across_after, Real fastest) {
  const auto [rise, foot_depth, foot_speed, b, speed_b] = step;
  const auto [speed_a, wave_a, wave_b, back, forth] = fan;
  const Real a = foot.depth;
  const Real per_spread = reciprocal(forth - back + Real{1e-30});
  const Real part_forth = forth * per_spread;
  const Real part_back = back * per_spread;
  const Real share_a = a * part_forth * fma(Real{-0.5}, back, speed_a);
  const Real share_b = b * part_back * fma(Real{0.5}, forth, -speed_b);
  Real carried = fma(share_a, speed_a, share_b * speed_b);
  Real volume = clamped(share_a + share_b, -critical_outflow(-speed_b, wave_b),
                        critical_outflow(speed_a, wave_a));
  if constexpr (Order == 2) {
    const Real allowed = clamped(volume, -b * fastest, foot_depth * fastest);
    carried = fma(allowed - volume, volume > 0 ? speed_a : speed_b, carried);
    volume = allowed;
  }

  const Real pressure_jump = Real{gravity / 2} * (a - b) * (a + b);
  const Real speed_gained = foot.fall > 0 ? speed_a - foot_speed : 0;
  const Real at_foot = fma(part_back, pressure_jump, fma(-volume, speed_gained, carried));
  const Real at_top = fma(part_forth, pressure_jump, carried);
  const bool rises = rise >= 0;
  volume = rises ? volume : -volume;
  return {volume, rises ? at_foot : at_top, rises ? at_top : at_foot,
          volume * (volume > 0 ? across_before : across_after)};
}

template <int Order, class Real>
NIJIMI_INLINE FaceFlow<Real> face_flow(const Water<Real>& before, const Water<Real>& after,
                                       Real rise, Real fastest) {
  const Step<Real> step = step_between(before, after, rise);
  const OnStep<Real> foot = lift_onto_step(step);
  return face_flow<Order>(step, foot, wave_fan(step, foot), before.across, after.across, fastest);
}

// The momentum that leaves a cell through a face which passes `outflow`, whatever the water does:
// the difference sends a wave back into the cell. With no outflow, it is the mirror image's flux.
template <class Real>
NIJIMI_INLINE Real reflected_momentum(Real depth, Real outward_speed, Real outflow) {
  return (depth * outward_speed - outflow) *
         (square_root(Real{gravity} * depth) + twice_positive(outward_speed));
}

// Implicit Manning friction: twice the momentum that the water would have without it, over its
// velocity. `roughness` is 4 dt g n², and the depth is positive. No n is known to more than a
// float's digits.
template <class Real>
NIJIMI_INLINE Real manning_resistance(Real depth, Real momentum, float roughness) {
  const Real drag = roughness * inverse_cube_root(static_cast<float>(depth));
  return depth + square_root(fma(drag, momentum, depth * depth));
}

}  // namespace nijimi::flood
