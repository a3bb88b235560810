#pragma once

// A control is a face whose flow follows a law of its own: an edge of the domain, or a weir between
// two cells.

#include "flood/line.hpp"
#include "flood/structures/weir.hpp"
#include "flood/surface/stencil.hpp"
#include "flood/surface/surface_state.hpp"

namespace nijimi::flood {

// What changes from step to step. Many controls may share one.
struct ControlSetting {
  double level = 0;
  double factor = 0;

  // As a breach, which has gone `factor` of the way down to `level`.
  constexpr double breached(double crest, double ground) const {
    return greater(lesser(crest + factor * (level - crest), crest), ground);
  }

  bool operator==(const ControlSetting&) const = default;
};

struct Control {
  enum class Law {
    open,  // at normal depth or faster; with no conveyance, a free fall
    normal_depth,
    level,
    shared,  // its share of a discharge: factor × (level − ground)^(5/3), outwards
    weir     // each of its two cells has one
  };
  static constexpr int none = -1;

  Face face;
  Law law;
  double part = 1;  // of the face's length that counts: less where the line is oblique to it
  int setting = none;
  double conveyance = 0;  // √slope / n
  double crest = 0;
  double breached_part = 0;
  int pool = none;  // of a river that runs between the two cells
  BoundaryVolumes crossed{};
};

// depth^(5/3), to which Manning's discharge is proportional.
NIJIMI_INLINE double conveying_depth(double depth) {
  return depth > still_depth ? depth * depth * inverse_cube_root(depth) : 0;
}

// Per length of face, out of the cell. Momentum is along the outward normal, and across it.
struct Outflow {
  double volume, momentum, momentum_across;
};

struct ControlLaws {
  SurfaceState land;
  const ControlSetting* settings;
  const double* pool_levels;
  std::array<double, 2> fastest;  // outflow, along x and y

  // A cell as one of its faces sees it.
  struct Approach {
    Water<double> water;  // with its speed towards the face
    double ground;        // at the face

    constexpr double level() const { return ground + water.depth; }
    constexpr double discharge() const { return water.depth * water.along; }
  };

  NIJIMI_INLINE Approach approach(const Cell& cell, int side) const {
    const Stencil<1, double, WaterFields> stencil{land.terrain, land.water, axis_of(side)};
    Water<double> water = stencil.water(cell);
    water.along *= direction_of(side);
    if (water.depth <= still_depth) water.depth = 0;
    const Reconstruction<double> faces = stencil.faces(cell);
    const double lift = direction_of(side) < 0 ? faces.before.lift : faces.after.lift;
    return {water, stencil.ground(cell) + clamped(lift, -water.depth, water.depth)};
  }

  // The most that can leave: all that comes if it is supercritical, and else critical flow.
  NIJIMI_INLINE double free_fall(const Water<double>& water, int side) const {
    const double wave = std::sqrt(gravity * water.depth);
    const double speed = water.along;
    return lesser(speed > wave ? water.depth * speed : critical_outflow(speed, wave),
                  water.depth * fastest[axis_of(side)]);
  }

  // Water comes in with the depth that it meets, but never faster than critical flow.
  NIJIMI_INLINE static Outflow with_momentum(const Water<double>& water, double volume,
                                             double across_inflow) {
    const double reflected = reflected_momentum(water.depth, water.along, volume);
    if (volume >= 0) return {volume, reflected + volume * water.along, volume * water.across};
    const double depth = greater(water.depth, cube_root(volume * volume / gravity));
    const double pressure = gravity / 2 * (depth - water.depth) * (depth + water.depth);
    return {volume, reflected + volume * volume / greater(depth, still_depth) + pressure,
            volume * across_inflow};
  }

  // The Riemann problem with water at the level, which comes in no faster than its own waves.
  // Ground that falls into the cell as a small step falls on, and is a slope where the level
  // follows.
  NIJIMI_INLINE Outflow at_level(const Approach& inside, double level, const Face& face) const {
    const auto [cell, side] = face;
    const int axis = axis_of(side);
    const Stencil<1, double, WaterFields> stencil{land.terrain, land.water, axis};
    const double step =
        stencil.change_after(direction_of(side) > 0 ? shifted(cell, axis, -1) : cell).step;
    const double fall = clamped(lesser(-direction_of(side) * step / 2, inside.level() - level), 0.0,
                                inside.water.depth / 10);
    const double depth = greater(level - inside.ground + fall, 0.0);
    const Water<double> outside{depth > still_depth ? depth : 0,
                                greater(inside.water.along, -std::sqrt(gravity * depth)),
                                inside.water.across};
    const FaceFlow<double> flow = face_flow<2>(inside.water, outside, 0.0, fastest[axis]);
    return {flow.volume, flow.momentum_from_before - gravity * inside.water.depth * fall,
            flow.momentum_across};
  }

  // Out of its own cell. The weir's law holds between the levels at its two faces, which the waves
  // that leave it set. Unlike the cells' own levels, those never make a drowned weir chatter.
  NIJIMI_INLINE double over_weir(const Control& weir, const Approach& own,
                                 const Approach& other) const {
    const double ground = greater(own.ground, other.ground);
    double crest = greater(weir.crest, ground);
    // A river that is not full takes the water first.
    if (weir.pool != Control::none) crest += greater(crest - pool_levels[weir.pool], 0.0);
    const double bottom =
        weir.setting == Control::none ? crest : settings[weir.setting].breached(crest, ground);
    const double head = greater(own.level(), other.level()) - bottom;
    if (!(head > still_depth)) return 0;

    const double own_slowness = 1 / std::sqrt(gravity * greater(own.water.depth, head));
    const double other_slowness = 1 / std::sqrt(gravity * greater(other.water.depth, head));
    const double own_stopped = own.level() + own.discharge() * own_slowness;
    const double other_stopped = other.level() + other.discharge() * other_slowness;
    const bool is_outward = own_stopped > other_stopped;
    const auto flow_if = [&](double flow) {
      const double outward = is_outward ? flow : -flow;
      const double here = own_stopped - outward * own_slowness;
      const double there = other_stopped + outward * other_slowness;
      const auto over = [&](double sill) {
        const double high = greater((is_outward ? here : there) - sill, 0.0);
        return weir_flow(high, clamped((is_outward ? there : here) - sill, 0.0, high));
      };
      return weir.part *
             (weir.breached_part * over(bottom) + (1 - weir.breached_part) * over(crest));
    };
    double least = 0;
    double most =
        lesser(std::abs(own_stopped - other_stopped) / (own_slowness + other_slowness), flow_if(0));
    for (int halving = 0; halving < 30 && most > 0; ++halving) {
      const double middle = (least + most) / 2;
      (flow_if(middle) > middle ? least : most) = middle;
    }
    const double flow = lesser(most, free_fall((is_outward ? own : other).water, weir.face.side));
    return is_outward ? flow : -flow;
  }

  NIJIMI_ROUTINE Outflow outflow(const Control& control) const {
    const auto [cell, side] = control.face;
    const Approach inside = approach(cell, side);
    const Water<double>& water = inside.water;
    if (control.law == Control::Law::level)
      return at_level(inside, settings[control.setting].level, control.face);
    if (control.law == Control::Law::weir) {
      const Approach other = approach(across(cell, side), side ^ 1);
      return with_momentum(water, over_weir(control, inside, other), other.water.across);
    }
    const double most = free_fall(water, side);
    double wanted =
        water.depth > 0 ? control.part * control.conveyance * conveying_depth(water.depth) : 0;
    if (control.law == Control::Law::open)
      wanted = control.conveyance > 0 ? greater(wanted, inside.discharge()) : most;
    if (control.law == Control::Law::shared) {
      const auto [level, factor] = settings[control.setting];
      wanted =
          control.part * factor * conveying_depth(level - land.terrain.ground[land.offset(cell)]);
    }
    return with_momentum(water, lesser(wanted, most), 0);
  }
};

}  // namespace nijimi::flood
