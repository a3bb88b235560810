#pragma once

// The water at a cell's two faces along an axis, from the cell and its neighbours.

#include "flood/surface/shallow_water.hpp"

namespace nijimi::flood {

// From one cell to the next. As much of the rise in the ground as the water's surface follows is a
// slope, which pushes the water, and only the rest is a step, which holds it back. So a lake feels
// only steps and stays at rest, while a film feels the whole slope however thin it is.
template <class Real>
struct Change {
  Real slope, step;
  Real level;  // beyond the slope
  Real along, across;
};

template <class Real>
NIJIMI_INLINE Change<Real> change_between(const Water<Real>& before, const Water<Real>& after,
                                          Real rise) {
  const Real thinning = before.depth - after.depth;
  const Real step = minmod(thinning, rise);
  return {rise - step, step, step - thinning, after.along - before.along,
          after.across - before.across};
}

template <class Real>
struct FaceState {
  Water<Real> water;
  Real lift;  // of the ground, above that at the cell's centre
};

template <class Real>
struct Reconstruction {
  FaceState<Real> before, after;
  Real push;  // of gravity within the cell, and of walls
};

inline constexpr int bank_unit = 127;

// The ground of a cell, as one axis sees it.
template <class Real>
struct Surroundings {
  // Whether an edge or a weir controls each of its faces. Those pass nothing here.
  bool is_controlled_before, is_controlled_after;
  // The direction of any bank beside it that does not follow the grid, up to bank_unit long.
  int bank_along, bank_across;
  Real critical_fall;  // over the cell, down which its water would have critical flow
};

// The change from a cell's centre to a face, by the generalised minmod limiter with θ = 1.5.
template <class Real>
NIJIMI_INLINE Real half_change(Real before, Real after) {
  const Real least = Real{0.75} * minmod(before, after);
  const Real central = Real{0.25} * (before + after);
  return std::abs(central) < std::abs(least) ? central : least;
}

// In a bore or beside a high step, the flow is not smooth, and slopes would make it ring.
template <class Real>
NIJIMI_INLINE bool is_abrupt(Real depth, const Change<Real>& before, const Change<Real>& after) {
  const Real slowing = -(before.along + after.along);
  return (slowing * std::abs(slowing) > Real{0.005 * gravity} * depth) |
         (std::abs(before.step) + std::abs(after.step) > 2 * depth);
}

// How much a bank runs along an axis: 1 from 45° on.
template <class Real>
NIJIMI_INLINE Real sliding_part(const Surroundings<Real>& around) {
  const auto along = static_cast<Real>(around.bank_along);
  return lesser(along * along * Real{2.0 / (bank_unit * bank_unit)}, Real{1});
}

// Along an axis, less the part that slides along the bank. Else each step of a diagonal bank would
// stop the flow as a wall does.
template <class Real>
NIJIMI_INLINE Real speed_against_bank(const Water<Real>& water, const Surroundings<Real>& around) {
  constexpr Real per_unit = 1.0 / (bank_unit * bank_unit);
  const auto along = static_cast<Real>(around.bank_along);
  const auto across = static_cast<Real>(around.bank_across);
  return fma(-per_unit * along, fma(along, water.along, across * water.across), water.along);
}

// Of a cell's depth: a neighbour that lacks more than this is all but dry.
inline constexpr double nearly_all = 0.875;
// And if one that is higher lacks more than this, the cell is a pond at the foot of the rise.
inline constexpr double pond_excess = 0.7;

template <class Real>
NIJIMI_INLINE bool is_at_shore(Real depth, const Change<Real>& before, const Change<Real>& after) {
  return greater(-before.step, after.step) > Real{nearly_all} * depth;
}

// In open water, which is at no shore and has no control, `MayHaveEdge` makes no difference.
template <int Order, bool MayHaveEdge = true, class Real>
NIJIMI_INLINE Reconstruction<Real> reconstruct(const Water<Real>& water, Change<Real> before,
                                               Change<Real> after,
                                               const Surroundings<Real>& around) {
  const Real depth = water.depth;
  const bool is_still = depth <= Real{still_depth};
  Real depth_before = is_still ? 0 : depth;
  Real depth_after = depth_before;
  Real push = 0;
  Real along = Order == 2 ? half_change(before.along, after.along) : 0;
  bool is_flat = is_still;
  const bool is_pond = greater(-before.step, after.step) > Real{pond_excess} * depth;

  const bool has_control = around.is_controlled_before | around.is_controlled_after;
  if (MayHaveEdge && (is_at_shore(depth, before, after) | has_control)) {
    // A neighbour is a wall if it is all but dry, and higher than the water's speed could lift it.
    const Real speed_head = water.along * water.along * Real{0.5 / gravity};
    const bool has_wall_before = (-before.slope > speed_head) &
                                 (-before.step > Real{nearly_all} * depth) &
                                 !around.is_controlled_before;
    const bool has_wall_after = (after.slope > speed_head) &
                                (after.step > Real{nearly_all} * depth) &
                                !around.is_controlled_after;
    is_flat |= has_wall_before | has_wall_after | has_control;

    depth_before = around.is_controlled_before ? 0 : depth_before;
    depth_after = around.is_controlled_after ? 0 : depth_after;

    // Beyond a wall lies the cell's mirror image. Along a bank or through a control, the slope on
    // the other side goes on, unless that is a cliff.
    const auto continued = [&](Real slope, Real step_up, bool is_controlled) {
      const Real gentle =
          twice_positive(greater(depth, around.critical_fall) - std::abs(slope) / 2);
      return is_controlled ? zero_if(step_up > Real{pond_excess} * depth, slope)
                           : sliding_part(around) * clamped(slope, -gentle, gentle);
    };
    const bool ends_before = has_wall_before | around.is_controlled_before;
    const bool ends_after = has_wall_after | around.is_controlled_after;
    before.slope = zero_if(ends_before, before.slope);
    after.slope = zero_if(ends_after, after.slope);
    if (ends_before & !ends_after)
      before.slope = continued(after.slope, after.step, around.is_controlled_before);
    if (ends_after & !ends_before)
      after.slope = continued(before.slope, -before.step, around.is_controlled_after);
    const Real speed = speed_against_bank(water, around);
    if constexpr (Order == 2) {
      before.along = has_wall_before ? 2 * speed : before.along;
      after.along = has_wall_after ? -2 * speed : after.along;
      along = has_control | is_abrupt(depth, before, after)
                  ? 0
                  : half_change(before.along, after.along);
    }
    push = (has_wall_before ? reflected_momentum(depth, along - speed, Real{0}) : 0) -
           (has_wall_after ? reflected_momentum(depth, along + speed, Real{0}) : 0);
  }

  const bool is_rough = Order == 2 && is_abrupt(depth, before, after);

  // Water that is deep beside the ground's rises needs no tilt: its level and the ground each
  // get a slope of their own, as is usual.
  if constexpr (Order == 2) {
    is_flat |= is_rough;
    const bool is_deep =
        !is_flat & (std::abs(before.slope + before.step) + std::abs(after.slope + after.step) <
                    Real{0.25} * depth);
    const Real moved_before = is_deep ? before.slope : 0;
    const Real moved_after = is_deep ? after.slope : 0;
    before = {before.slope - moved_before, before.step + moved_before, before.level + moved_before,
              before.along, before.across};
    after = {after.slope - moved_after, after.step + moved_after, after.level + moved_after,
             after.along, after.across};
  }

  // A slope over three times as steep as the other is partly a cliff, from which the water falls,
  // unless friction keeps the flow on it below critical. A pond at its foot is not on it.
  const Real critical_fall = zero_if(is_still | is_pond, around.critical_fall);
  const Real steepest =
      greater(3 * std::abs(minmod(before.slope, after.slope)),
              fma(Real{2}, critical_fall, -(std::abs(before.slope) + std::abs(after.slope))));
  const Real tilt_before = std::copysign(lesser(std::abs(before.slope), steepest), before.slope);
  const Real tilt_after = std::copysign(lesser(std::abs(after.slope), steepest), after.slope);
  push = fma(Real{-0.5 * gravity} * depth, tilt_before + tilt_after, push);
  if constexpr (Order == 1) {
    return {{{depth_before, water.along, water.across}, Real{-0.5} * tilt_before},
            {{depth_after, water.along, water.across}, Real{0.5} * tilt_after},
            push};
  } else {
    const Real level = zero_if(is_flat, half_change(before.level, after.level));
    const Real step = zero_if(is_flat, half_change(before.step, after.step));
    const Real across = zero_if(is_flat, half_change(before.across, after.across));
    along = zero_if(is_rough, along);
    return {{{depth_before - (level - step), water.along - along, water.across - across},
             fma(Real{-0.5}, tilt_before, -step)},
            {{depth_after + (level - step), water.along + along, water.across + across},
             fma(Real{0.5}, tilt_after, step)},
            fma(Real{-2 * gravity} * depth, level, push)};
  }
}

// What two cells' own tilts leave of the rise between them, as a step at their face.
template <class Real>
NIJIMI_INLINE Real rise_at_face(const FaceState<Real>& before, const FaceState<Real>& after,
                                const Change<Real>& change) {
  return change.slope - (before.lift - after.lift) + change.step;
}

template <int Order, class Real>
NIJIMI_INLINE FaceFlow<Real> flow_between(const FaceState<Real>& before,
                                          const FaceState<Real>& after, const Change<Real>& change,
                                          Real fastest) {
  return face_flow<Order>(before.water, after.water, rise_at_face(before, after, change), fastest);
}

// What a cell gains along one axis: of volume, and of momentum along the axis and across it.
template <class Real>
struct Gain {
  Real volume, along, across;
};

template <class Real>
NIJIMI_INLINE Gain<Real> gain_from(const FaceFlow<Real>& before, Real push) {
  return {before.volume, before.momentum_to_after + push, before.momentum_across};
}

template <class Real>
NIJIMI_INLINE Gain<Real> less_flow(const Gain<Real>& gain, const FaceFlow<Real>& after) {
  return {gain.volume - after.volume, gain.along - after.momentum_from_before,
          gain.across - after.momentum_across};
}

}  // namespace nijimi::flood
