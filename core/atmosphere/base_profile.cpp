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

// By the midpoint rule, in the pressure's logarithm.
double pressure_at(const AtmosphereCase& problem, double height, double from, double pressure) {
  const auto after = [&](double rise, double at, double there) {
    const double density = mixture_at(problem.air, at, there).density(there);
    return pressure * elementary::exp(-problem.gravity * density / there * rise);
  };
  const double half = (height - from) / 2;
  return after(2 * half, from + half, after(half, from, pressure));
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
    double pressure = air.pressure;
    double from = air.pressure_height;
    for (int row = start; row >= 0 && row <= BaseTable::intervals; row += direction) {
      const double z = std::min(height(row), problem.grid.lid());
      pressure = pressure_at(problem, z, std::exchange(from, z), pressure);
      const Mixture mixture = mixture_at(air, z, pressure);
      rows_[row] = {mixture,
                    pressure,
                    mixture.density(pressure),
                    {air.wind[0] ? air.wind[0](z) : 0, air.wind[1] ? air.wind[1](z) : 0}};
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
