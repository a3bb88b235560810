#pragma once

// What results and readings show, from the model's own variables.

#include "atmosphere/sampling.hpp"

namespace nijimi::atmosphere {

enum class Quantity {
  // clang-format off
  w, u, v, theta_change, pressure_change, vapour, cloud, rain, rainfall,
  height, elevation, base_theta, base_pressure, base_density
  // clang-format on
};

template <class Real>
struct QuantityAt {
  Stage<Real> stage;
  BaseSampler base;
  const double* rainfall;
  Quantity quantity;

  NIJIMI_INLINE double operator()(int i, int level, int j) const {
    const auto [cell, column, own] = stage.mesh.site(i, level, j);
    const auto centred = [at = cell](const Real* wind, Offset step) {
      return mean<double>(wind[at], wind[at + step]);
    };
    // clang-format off
    switch (quantity) {
      case Quantity::w: return centred(stage.air.wind[2], stage.mesh.up);
      case Quantity::u: return centred(stage.air.wind[0], 1);
      case Quantity::v: return centred(stage.air.wind[1], stage.mesh.north);
      case Quantity::theta_change: return theta_change(cell);
      case Quantity::pressure_change: return stage.pressure_change(cell);
      case Quantity::vapour: return per_dry_air(stage.state.water[vapour], cell);
      case Quantity::cloud: return per_dry_air(stage.state.water[cloud], cell);
      case Quantity::rain: return per_dry_air(stage.state.water[rain], cell);
      case Quantity::rainfall: return rainfall[column];
      case Quantity::height: return base.height(column, level);
      case Quantity::elevation: return base.elevation[column];
      case Quantity::base_theta: return base.at(column, level).mixture.theta;
      case Quantity::base_pressure: return base.at(column, level).pressure;
      case Quantity::base_density: return base.at(column, level).density;
    }
    // clang-format on
    return 0;
  }

  NIJIMI_INLINE bool is_moist() const { return stage.state.water[vapour] != nullptr; }
  NIJIMI_INLINE double mass(Offset cell) const {
    return double{stage.base.mass[cell]} + stage.state.mass[cell];
  }
  NIJIMI_INLINE double liquid(Offset cell) const {
    return double{stage.state.water[cloud][cell]} + stage.state.water[rain][cell];
  }
  NIJIMI_INLINE double water(Offset cell) const {
    return is_moist() ? stage.state.water[vapour][cell] + liquid(cell) : 0;
  }
  NIJIMI_INLINE double per_dry_air(const Real* amount, Offset cell) const {
    return is_moist() ? amount[cell] / (mass(cell) - water(cell)) : 0;
  }

  NIJIMI_INLINE double theta_change(Offset cell) const {
    const double undisturbed = stage.base.theta[cell];
    const double change =
        (stage.state.heat[cell] - undisturbed * stage.state.mass[cell]) / mass(cell);
    if (!is_moist()) return change;
    return (undisturbed + change) / moist_factor(stage.state.water[vapour][cell] / mass(cell),
                                                 liquid(cell) / mass(cell)) -
           undisturbed /
               moist_factor(stage.base.water[vapour][cell], stage.base.water[cloud][cell]);
  }
};

}  // namespace nijimi::atmosphere
