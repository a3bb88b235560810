#pragma once

#include "atmosphere/air.hpp"

namespace nijimi::atmosphere {

// Less water than this, in kg/m³, is not worth a scheme's time.
inline constexpr double trace_of_water = 1e-12;

// The air in one cell, as densities. Water changes phase at constant volume and internal energy.
struct Parcel {
  double dry, vapour, cloud, rain;
  double temperature;

  NIJIMI_INLINE double density() const { return dry + vapour + cloud + rain; }
  NIJIMI_INLINE double gas_constant_density() const {
    return dry * dry_gas_constant + vapour * vapour_gas_constant;
  }
  NIJIMI_INLINE double pressure() const { return gas_constant_density() * temperature; }
  NIJIMI_INLINE double saturated_vapour() const {
    return saturation_pressure(temperature) / (vapour_gas_constant * temperature);
  }

  // A negative amount condenses.
  NIJIMI_INLINE void evaporate(double& liquid, double amount) {
    liquid -= amount;
    vapour += amount;
    temperature -= amount * latent_energy() / heat_capacity();
  }

  // What must evaporate to saturate it, by Newton's method.
  NIJIMI_INLINE double shortfall() const {
    Parcel trial = *this;
    for (int iteration = 0; iteration < 12; ++iteration) {
      const double saturated = trial.saturated_vapour();
      const double cooling = trial.latent_energy() / trial.heat_capacity();
      const double slope = saturation_slope(trial.temperature) - 1 / trial.temperature;
      const double amount = (saturated - trial.vapour) / (1 + saturated * slope * cooling);
      trial.evaporate(trial.cloud, amount);
      if (std::abs(amount) < 1e-6 * saturated) break;  // the next would be its square
    }
    return trial.vapour - vapour;
  }

  // Condenses what is beyond saturation, or evaporates cloud up to it.
  NIJIMI_INLINE void adjust_to_saturation() {
    const double amount = shortfall();
    evaporate(cloud, amount < cloud ? amount : cloud);
  }

  NIJIMI_INLINE bool is_clear() const {
    return (cloud + rain < trace_of_water) &
           (vapour * vapour_gas_constant * temperature <= saturation_pressure(temperature));
  }

 private:
  NIJIMI_INLINE double heat_capacity() const {
    return dry * dry_cv + vapour * vapour_cv + (cloud + rain) * liquid_capacity;
  }
  // That of a latent heat of 2.501e6 J/kg at the freezing point.
  NIJIMI_INLINE double latent_energy() const {
    constexpr double at_zero = 2.501e6 + (liquid_capacity - vapour_cp) * freezing_point;
    return at_zero + (vapour_cv - liquid_capacity) * temperature;
  }
};

}  // namespace nijimi::atmosphere
