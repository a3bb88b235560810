#include <fmt/format.h>

#include "atmosphere/reader/parts.hpp"

namespace nijimi::atmosphere {
namespace {

struct Bounds {
  Value::Floor floor;
  Value::Ceiling ceiling;
};

constexpr Bounds temperatures{{100, "is under 100; give it in kelvin"}, {1e5, "is over 100000"}};
constexpr Bounds water_ratios{{0, "is negative"}, {0.1, "is over 0.1; give it in kg/kg, not g/kg"}};
constexpr Bounds humidities{{0, "is negative"}, {1, "is over 1; give it as a part, not per cent"}};
constexpr Bounds speeds{{-250, "is faster than 250 m/s"}, {250, "is faster than 250 m/s"}};

// A key that is missing leaves the profile as it is.
void read_profile(const Entry& entry, const Bounds& bounds, Profile& profile) {
  if (!entry) return;
  profile = [value = read_formula(entry, "z"), bounds](double height) {
    const double number = value.unchecked({}, {0, 0, height}, 0);
    const char* fault = !std::isfinite(number)         ? "is not finite"
                        : number < bounds.floor.least  ? bounds.floor.complaint
                        : number > bounds.ceiling.most ? bounds.ceiling.complaint
                                                       : nullptr;
    if (fault == nullptr) return number;
    throw InputError(fmt::format("{}: the value{} {}", value.origin,
                                 value.is_constant() ? "" : " at z = " + brief(height) + " m",
                                 fault));
  };
}

std::vector<Entry> wind_parts(const Entry& entry, const Grid& grid) {
  const bool has_y = grid.dimensions == 3;
  std::vector<Entry> parts = entry.is_list() ? entry.list() : std::vector<Entry>{};
  if (parts.size() == 2 || (parts.size() == 1 && !has_y)) return parts;
  entry.refuse(fmt::format(
      "{}, but a wind {}",
      entry.is_list() ? fmt::format("has {} part{}", parts.size(), parts.size() == 1 ? "" : "s")
                      : "is no list",
      has_y ? "in 3-D is [u, v]" : "in x-z is [u] or [u, v]"));
}

void read_warmth(const Entry& entry, Air& air) {
  entry.allow_one_of({"theta", "temperature"});
  if (entry["theta"] || entry["temperature"]) {
    air.theta = nullptr;
    air.origin = entry[entry["theta"] ? "theta" : "temperature"].origin();
  }
  read_profile(entry["theta"], temperatures, air.theta);
  read_profile(entry["temperature"], temperatures, air.temperature);
  if (!air.theta && !air.temperature) entry.refuse("needs temperature, theta or a sounding");
  if (const Entry pressure = entry["pressure"]) {
    air.pressure = pressure.number();
    air.pressure_height = 0;
    if (air.pressure < 2000 || air.pressure > 1e6)
      pressure.refuse("must be from 2000 to 1e6; give it in Pa, not hPa");
  }
}

void read_water(const Entry& entry, AtmosphereCase& problem) {
  Air& air = problem.air;
  entry.allow_one_of({"water", "vapour"});
  entry.allow_one_of({"water", "relative_humidity"});
  if (entry["vapour"] || entry["water"]) air.vapour = air.humidity = nullptr;
  read_profile(entry["vapour"], water_ratios, air.vapour);
  read_profile(entry["relative_humidity"], humidities, air.humidity);
  read_profile(entry["water"], water_ratios, air.water);
  if (const Entry clouds = entry["clouds"]) {
    if (!air.is_moist()) clouds.refuse("needs vapour, relative_humidity or water");
    if (clouds.choice({"kessler", "no-rain"}) == "no-rain") problem.clouds = Clouds::no_rain;
  }
}

void read_mixing(const Entry& entry, AtmosphereCase& problem) {
  if (entry["mixing"])
    problem.mixed =
        entry["mixing"].choice({"changes", "whole"}) == "whole" ? Mixed::whole : Mixed::changes;
  const Entry viscosity = entry["viscosity"];
  problem.has_eddies = viscosity.is_text() && !viscosity.choice({"smagorinsky"}).empty();
  if (viscosity && !problem.has_eddies)
    problem.diffusivity = problem.viscosity = viscosity.not_negative();
  if (const Entry diffusivity = entry["diffusivity"]) {
    if (problem.has_eddies)
      diffusivity.refuse("follows from Smagorinsky's viscosity; leave it out");
    problem.diffusivity = diffusivity.not_negative();
  }
}

}  // namespace

void read_air(const Entry& entry, AtmosphereCase& problem) {
  entry.allow_only({"sounding", "temperature", "theta", "pressure", "wind", "vapour",
                    "relative_humidity", "water", "clouds", "viscosity", "diffusivity", "mixing",
                    "coriolis", "gravity"});
  read_warmth(entry, problem.air);
  read_water(entry, problem);
  read_mixing(entry, problem);
  if (entry["wind"]) {
    problem.air.wind = {};
    const std::vector<Entry> parts = wind_parts(entry["wind"], problem.grid);
    for (std::size_t axis = 0; axis < parts.size(); ++axis)
      read_profile(parts[axis], speeds, problem.air.wind[axis]);
  }
  if (entry["coriolis"]) problem.coriolis = entry["coriolis"].number();
  if (std::abs(problem.coriolis) > 0.1)
    entry["coriolis"].refuse(
        "is f, per second, and not a latitude: it is about 1e-4 at 45 degrees north");
  if (entry["gravity"]) problem.gravity = entry["gravity"].not_negative();
}

void read_disturbance(const Entry& entry, ValueReader& values, AtmosphereCase& problem) {
  entry.allow_only({"theta_change", "temperature_change", "pressure_change", "vapour_change",
                    "wind_change", "hydrostatic"});
  entry.allow_one_of({"theta_change", "temperature_change"});
  const std::string variables = std::string(horizontal_names(problem.grid)) + "z";
  const auto read = [&](const char* key, const char* unit) {
    return entry[key].is_table() ? values.of(key).in(unit).fixed_value(entry[key])
                                 : read_formula(entry[key], variables);
  };
  Disturbance& initial = problem.initial;
  initial.theta = read("theta_change", "K");
  initial.temperature = read("temperature_change", "K");
  initial.pressure = read("pressure_change", "Pa");
  initial.vapour = read("vapour_change", "kg/kg");
  if (entry["vapour_change"] && !problem.air.is_moist())
    entry["vapour_change"].refuse("needs air.vapour, which may be 0, or air.relative_humidity");
  if (entry["wind_change"]) {
    const std::vector<Entry> parts = wind_parts(entry["wind_change"], problem.grid);
    for (std::size_t axis = 0; axis < parts.size(); ++axis) {
      Value& wind = initial.wind[axis] = read_formula(parts[axis], variables);
      wind.floor = speeds.floor;
      wind.ceiling = speeds.ceiling;
    }
  }
  const Entry hydrostatic = entry["hydrostatic"];
  if (hydrostatic && !hydrostatic.is_true() && !hydrostatic.is_false())
    hydrostatic.refuse("must be true or false");
  initial.is_hydrostatic = hydrostatic.is_true();
  if (initial.is_hydrostatic && entry["pressure_change"])
    hydrostatic.refuse("sets the pressure, so leave pressure_change out");
}

}  // namespace nijimi::atmosphere
