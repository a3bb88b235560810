#pragma once

#include "atmosphere/moisture/parcel.hpp"
#include "base/order.hpp"

namespace nijimi::atmosphere {

// Kessler's warm rain, with the rates of Klemp and Wilhelmson (1978). Theirs take g/cm³.
struct Kessler {
  NIJIMI_INLINE static double fall_speed(double rain, double density, double ground_density) {
    if (rain < trace_of_water) return 0;
    return 36.34 * elementary::pow(0.001 * rain, 0.1364) * std::sqrt(ground_density / density);
  }

  // Autoconversion and accretion, in kg/m³ per second.
  NIJIMI_INLINE static double conversion(const Parcel& air) {
    const double swept =
        air.rain < trace_of_water ? 0 : 2.2 * elementary::pow(air.rain / air.dry, 0.875);
    return 0.001 * greater(air.cloud - 0.001 * air.dry, 0.0) + swept * air.cloud;
  }

  // Of rain, in kg/m³ per second.
  NIJIMI_INLINE static double evaporation(const Parcel& air) {
    const double pressure = air.pressure();
    const double saturated = saturation_ratio(air.temperature, pressure);
    const double log_rain = elementary::log(0.001 * air.rain);
    const double ventilation = 1.6 + 124.9 * elementary::exp(0.2046 * log_rain);
    return air.dry * (1 - air.vapour / air.dry / saturated) * ventilation *
           elementary::exp(0.525 * log_rain) /
           (0.001 * air.density() * (5.4e5 + 2.55e8 / (pressure * saturated)));
  }

  // By upwind fluxes, in substeps of the column's own.
  template <class Column>
  NIJIMI_INLINE static void let_rain_fall(Column& column, double seconds) {
    constexpr double courant = 0.75;
    constexpr int most_substeps = 10'000;  // reached only by a run that is blowing up
    const double ground_density = column.density(0);
    const auto speed = [&](int level) {
      const double water = column.water(rain, level);
      return water < trace_of_water ? 0 : fall_speed(water, column.density(level), ground_density);
    };
    for (int substep = 0; seconds > 0 && substep < most_substeps; ++substep) {
      double fastest = 0;
      int top = -1;
      for (int level = 0; level < column.levels(); ++level) {
        const double own = speed(level);
        if (own == 0) continue;
        fastest = greater(fastest, own / column.depth(level));
        top = level;
      }
      if (top < 0) return;
      const double length = seconds / std::ceil(seconds * fastest / courant);
      double from_above = 0;
      for (int level = top; level >= 0; --level) {
        const double water = column.water(rain, level);
        const double falling = water * speed(level) * length;
        if (falling == from_above) continue;
        column.set_water(rain, level, water + (from_above - falling) / column.depth(level));
        from_above = falling;
      }
      column.add_rainfall(from_above);
      seconds -= length;
    }
  }

  NIJIMI_INLINE static void change_phases(Parcel& air, double seconds) {
    if (air.cloud > 0) {
      const double converted = lesser(seconds * conversion(air), air.cloud);
      air.cloud -= converted;
      air.rain += converted;
    }
    // Cloud and rain take the same energy to evaporate, so they fill one shortfall.
    const double shortfall = air.shortfall();
    const double from_cloud = lesser(shortfall, air.cloud);
    air.evaporate(air.cloud, from_cloud);
    if (air.rain <= 0 || from_cloud == shortfall) return;
    const double wanted = greater(seconds * evaporation(air), 0.0);
    air.evaporate(air.rain, lesser(wanted, lesser(air.rain, shortfall - from_cloud)));
  }

  template <class Column>
  NIJIMI_INLINE static void advance(Column& column, double seconds) {
    let_rain_fall(column, seconds);
    for (int level = 0; level < column.levels(); ++level) {
      if (column.is_clear(level)) continue;
      const Parcel before = column.parcel(level);
      Parcel air = before;
      change_phases(air, seconds);
      column.change(level, before, air);
    }
  }
};

}  // namespace nijimi::atmosphere
