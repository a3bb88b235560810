#include "atmosphere/base_profile.hpp"

#include <fmt/format.h>

namespace nijimi::atmosphere {
namespace {

constexpr double coldest = 50;

Mixture mixture_at(const Air& air, double height, double pressure) {
  const double theta = air.theta ? air.theta(height) : air.temperature(height) / exner(pressure);
  const double temperature = theta * exner(pressure);
  if (!(temperature > coldest && pressure > 0.01)) {
    throw InputError(
        fmt::format("{}: this air runs out at z = {:.0f} m, where it is {:.0f} K at {:.3g} Pa; "
                    "lower the lid, or "
                    "make the air warmer aloft",
                    air.origin, height, temperature, pressure));
  }
  if (air.water) return Mixture{theta, air.water(height), 0}.saturated(pressure);
  double ratio = air.vapour ? air.vapour(height) : air.humidity ? 1 : 0;
  if (air.humidity)
    ratio = std::min(ratio, air.humidity(height) * saturation_ratio(temperature, pressure));
  return {theta, ratio, 0};
}

double density_at(const Air& air, double height, double pressure) {
  return mixture_at(air, height, pressure).density(pressure);
}

struct KnownAir {
  double height, pressure, density;
};

// By the midpoint rule, in the pressure's logarithm.
double pressure_at(const AtmosphereCase& problem, double height, const KnownAir& from) {
  const auto after = [&](double rise, double pressure, double density) {
    return from.pressure * elementary::exp(-problem.gravity * density / pressure * rise);
  };
  const double half = (height - from.height) / 2;
  const double middle = after(half, from.pressure, from.density);
  return after(2 * half, middle, density_at(problem.air, from.height + half, middle));
}

}  // namespace

BaseProfile::BaseProfile(const AtmosphereCase& problem)
    : bottom_(problem.grid.elevations ? std::min(std::ranges::min(*problem.grid.elevations), 0.0)
                                      : 0),
      spacing_((problem.grid.lid() - bottom_) / BaseTable::intervals),
      rows_(BaseTable::intervals + 1) {
  const Air& air = problem.air;
  const int start = std::clamp(static_cast<int>((air.pressure_height - bottom_) / spacing_), 0,
                               BaseTable::intervals);
  for (const int direction : {1, -1}) {
    KnownAir last{air.pressure_height, air.pressure,
                  density_at(air, air.pressure_height, air.pressure)};
    for (int row = start; row >= 0 && row <= BaseTable::intervals; row += direction) {
      const double z = std::min(height(row), problem.grid.lid());
      const double pressure = pressure_at(problem, z, last);
      const Mixture mixture = mixture_at(air, z, pressure);
      rows_[row] = {mixture,
                    pressure,
                    mixture.density(pressure),
                    {air.wind[0] ? air.wind[0](z) : 0, air.wind[1] ? air.wind[1](z) : 0}};
      last = {z, pressure, rows_[row].density};
    }
  }
}

double buoyancy_frequency(const AtmosphereCase& problem, const BaseProfile& profile) {
  double most = 0;
  for (int level = 1; level < problem.levels(); ++level) {
    const double low = problem.grid.height(0, level - 0.5);
    const double high = problem.grid.height(0, level + 0.5);
    const auto theta = [&](double z) { return profile.table().at(z).mixture.moist_theta(); };
    most = std::max(most, problem.gravity * (theta(high) / theta(low) - 1) / (high - low));
  }
  return std::sqrt(most);
}

}  // namespace nijimi::atmosphere
