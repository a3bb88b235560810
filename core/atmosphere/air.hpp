#pragma once

// The thermodynamics of moist air, in SI units.

#include "formula/elementary.hpp"

namespace nijimi::atmosphere {

namespace elementary = formula::elementary;

inline constexpr double standard_gravity = 9.81;
inline constexpr double dry_gas_constant = 287;
inline constexpr double vapour_gas_constant = 461.5;
inline constexpr double dry_cp = 1004;
inline constexpr double dry_cv = dry_cp - dry_gas_constant;
inline constexpr double vapour_cp = 1870;
inline constexpr double vapour_cv = vapour_cp - vapour_gas_constant;
inline constexpr double liquid_capacity = 4190;
inline constexpr double dry_gamma = dry_cp / dry_cv;
inline constexpr double reference_pressure = 1e5;
inline constexpr double freezing_point = 273.15;
inline constexpr double von_karman = 0.4;

// The kinds of water.
enum Species { vapour, cloud, rain };
inline constexpr int species_count = 3;

// (1 + x)^exponent − 1 by the binomial series, which keeps a small change exact. For the exponents
// γ and 1/γ it is within 1e-8 up to |x| = 0.2, and 1e-5 up to 0.45.
template <int Term = 1, class Real>
NIJIMI_INLINE Real power_change(Real x, double exponent, double coefficient = 1) {
  const double own = coefficient * (exponent - (Term - 1)) / Term;
  if constexpr (Term == 8)
    return x * static_cast<Real>(own);
  else
    return x * (static_cast<Real>(own) + power_change<Term + 1>(x, exponent, own));
}

NIJIMI_INLINE double exner(double pressure) {
  return elementary::pow(pressure / reference_pressure, dry_gas_constant / dry_cp);
}

// θm / θ, from the parts of the whole mass that are vapour and liquid.
NIJIMI_INLINE double moist_factor(double vapour_part, double liquid_part) {
  return 1 + (vapour_gas_constant / dry_gas_constant - 1) * vapour_part - liquid_part;
}

// Over liquid water, by Bolton's formula.
NIJIMI_INLINE double saturation_pressure(double temperature) {
  return 611.2 * elementary::exp(17.67 * (temperature - freezing_point) / (temperature - 29.65));
}
// d ln(saturation_pressure) / dT
NIJIMI_INLINE double saturation_slope(double temperature) {
  return 17.67 * (freezing_point - 29.65) / ((temperature - 29.65) * (temperature - 29.65));
}

// Vapour per mass of dry air. High up, warm air could never be saturated.
NIJIMI_INLINE double mixing_ratio(double vapour_pressure, double pressure) {
  const double part = vapour_pressure < pressure / 2 ? vapour_pressure / pressure : 0.5;
  return dry_gas_constant / vapour_gas_constant * part / (1 - part);
}
NIJIMI_INLINE double saturation_ratio(double temperature, double pressure) {
  return mixing_ratio(saturation_pressure(temperature), pressure);
}

}  // namespace nijimi::atmosphere
