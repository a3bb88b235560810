#pragma once

// The undisturbed air as a fine table by height, in hydrostatic balance.

#include "atmosphere/case.hpp"

namespace nijimi::atmosphere {

// Air's potential temperature, and its water for each kg of dry air.
struct Mixture {
  double theta, vapour, cloud;

  NIJIMI_INLINE double vapour_part() const { return vapour / (1 + vapour + cloud); }
  NIJIMI_INLINE double cloud_part() const { return cloud / (1 + vapour + cloud); }
  NIJIMI_INLINE double moist_theta() const {
    return theta * moist_factor(vapour_part(), cloud_part());
  }

  // With the same water, as much of it vapour as can be.
  Mixture saturated(double pressure) const {
    const double gas =
        std::min(vapour + cloud, saturation_ratio(theta * exner(pressure), pressure));
    return {theta, gas, vapour + cloud - gas};
  }
  double density(double pressure) const {
    return pressure / (dry_gas_constant * exner(pressure) * moist_theta());
  }
};

struct BaseAir {
  Mixture mixture;
  double pressure, density;
  std::array<double, 2> wind;
};

// It serves the host or a kernel, wherever `rows` lie.
struct BaseTable {
  static constexpr int intervals = 8192;

  const BaseAir* rows;
  double bottom, spacing;

  NIJIMI_INLINE BaseAir at(double height) const {
    const double place = (height - bottom) / spacing;
    const int row = place < intervals - 1 ? static_cast<int>(place) : intervals - 1;
    const BaseAir& a = rows[row];
    const BaseAir& b = rows[row + 1];
    const auto between = [&](double low, double high) {
      return low + (place - row) * (high - low);
    };
    return {{between(a.mixture.theta, b.mixture.theta), between(a.mixture.vapour, b.mixture.vapour),
             between(a.mixture.cloud, b.mixture.cloud)},
            between(a.pressure, b.pressure),
            between(a.density, b.density),
            {between(a.wind[0], b.wind[0]), between(a.wind[1], b.wind[1])}};
  }
};

class BaseProfile {
 public:
  // Refuses air that runs out below the lid.
  explicit BaseProfile(const AtmosphereCase& problem);

  const std::vector<BaseAir>& rows() const { return rows_; }
  BaseTable table() const { return {rows_.data(), bottom_, spacing_}; }
  double height(std::size_t row) const { return bottom_ + static_cast<double>(row) * spacing_; }

 private:
  double bottom_, spacing_;
  std::vector<BaseAir> rows_;
};

// The highest between two of the grid's levels, per second.
double buoyancy_frequency(const AtmosphereCase& problem, const BaseProfile& profile);

}  // namespace nijimi::atmosphere
