#pragma once

// One column of air in plain units, which is all that a scheme of physics sees.
// A scheme is a type with `static void advance(Column&, double seconds)`, for any Column.

#include "atmosphere/dynamics/state.hpp"
#include "atmosphere/moisture/parcel.hpp"
#include "parallel/quick_math.hpp"

namespace nijimi::atmosphere {

template <class Real>
struct AllColumns {
  Mesh<Real> mesh;
  Base<const Real*> base;
  State<Real*> state;
  double* rainfall;
  Real* was_clear;  // 1 or 0
  int levels;
};

// Levels count from the ground.
template <class Real>
class Column {
 public:
  NIJIMI_INLINE Column(const AllColumns<Real>& all, int i, int j)
      : all_(all),
        foot_(all.mesh.site(i, 0, j)),
        jacobian_(all.mesh.ground.jacobian[foot_.column]),
        per_jacobian_(reciprocal(jacobian_)) {}

  NIJIMI_INLINE int levels() const { return all_.levels; }
  NIJIMI_INLINE double depth(int level) const { return jacobian_ * foot_.level[level].depth; }
  NIJIMI_INLINE double density(int level) const {
    return (double{all_.base.mass[cell(level)]} + all_.state.mass[cell(level)]) * per_jacobian_;
  }
  NIJIMI_INLINE double water(Species species, int level) const {
    return all_.state.water[species][cell(level)] * per_jacobian_;
  }

  // Whether a scheme for clouds can pass it by: it was clear at the start, and no rain has come.
  NIJIMI_INLINE bool is_clear(int level) const {
    return all_.was_clear[cell(level)] != 0 && water(rain, level) < trace_of_water;
  }

  NIJIMI_INLINE Parcel parcel(int level) const {
    Parcel air{0, water(vapour, level), water(cloud, level), water(rain, level), 0};
    air.dry = density(level) - air.vapour - air.cloud - air.rain;
    const double swelling = all_.state.heat[cell(level)] / base_heat(level);
    air.temperature = all_.base.pressure[cell(level)] * (1 + power_change(swelling, dry_gamma)) /
                      air.gas_constant_density();
    return air;
  }

  // Leaves the dry air, and the pressure, as they are.
  NIJIMI_INLINE void set_water(Species species, int level, double density) {
    Real& stored = all_.state.water[species][cell(level)];
    const auto value = static_cast<Real>(density * jacobian_);
    all_.state.mass[cell(level)] += value - stored;
    stored = value;
  }

  NIJIMI_INLINE void change(int level, const Parcel& before, const Parcel& after) {
    set_water(vapour, level, after.vapour);
    set_water(cloud, level, after.cloud);
    set_water(rain, level, after.rain);
    Real& heat = all_.state.heat[cell(level)];
    heat +=
        static_cast<Real>((base_heat(level) + heat) *
                          power_change(after.pressure() / before.pressure() - 1, 1 / dry_gamma));
  }

  // In kg/m², which is mm.
  NIJIMI_INLINE void add_rainfall(double amount) { all_.rainfall[foot_.column] += amount; }

 private:
  NIJIMI_INLINE Offset cell(int level) const { return foot_.cell + level * all_.mesh.up; }
  NIJIMI_INLINE double base_heat(int level) const {
    return double{all_.base.mass[cell(level)]} * all_.base.theta[cell(level)];
  }

  const AllColumns<Real>& all_;
  Site<Real> foot_;
  double jacobian_, per_jacobian_;
};

}  // namespace nijimi::atmosphere
