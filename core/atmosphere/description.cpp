// What the atmosphere's fields and readings mean.

#include "atmosphere/description.hpp"

#include "atmosphere/case.hpp"

namespace nijimi::atmosphere {

const FieldTable& shown_fields() {
  using enum io::Style;
  using enum FieldInfo::Role;
  const auto row = [](const char* name, const char* units, const char* long_name,
                      const char* standard_name, FieldInfo::Role role, io::Style style,
                      bool is_on_ground = false) {
    return FieldInfo{name,  units, long_name, standard_name, Place::centres, role,
                     style, false, 0,         is_on_ground,  is_on_ground};
  };
  static const FieldTable table{
      row("w", "m/s", "upward wind", "upward_air_velocity", frames, diverging),
      row("u", "m/s", "wind along x", "x_wind", frames, warm),
      row("v", "m/s", "wind along y", "y_wind", frames, warm),
      row("theta_change", "K", "change in potential temperature", "", frames, diverging),
      row("pressure_change", "Pa", "change in pressure", "", frames, diverging),
      row("vapour", "kg/kg", "vapour", "humidity_mixing_ratio", frames, warm),
      row("cloud", "kg/kg", "cloud water", "cloud_liquid_water_mixing_ratio", frames, layer),
      row("rain", "kg/kg", "rain water", "", frames, layer),
      row("rainfall", "mm", "rainfall so far", "thickness_of_rainfall_amount", frames, layer, true),
      row("height", "m", "height", "altitude", fixed, warm),
      row("elevation", "m", "elevation of the ground", "surface_altitude", fixed, relief, true),
      row("base_theta", "K", "undisturbed potential temperature", "air_potential_temperature",
          fixed, warm),
      row("base_pressure", "Pa", "undisturbed pressure", "air_pressure", fixed, warm),
      row("base_density", "kg/m3", "undisturbed density", "air_density", fixed, warm)};
  return table;
}

FieldTable AtmosphereCase::fields() const {
  FieldTable table = shown_fields();
  const auto first_water = std::ranges::find(table, "vapour", &FieldInfo::name);
  first_water[species_count].is_state = true;
  if (!air.is_moist()) table.erase(first_water, first_water + species_count + 1);
  for (const std::string name :
       std::span(state_names).first(state_names.size() - (air.is_moist() ? 0 : species_count))) {
    const Place place = name == "momentum_x"                           ? Place::x_faces
                        : name == "momentum_y" && grid.dimensions == 3 ? Place::y_faces
                                                                       : Place::centres;
    table.push_back({.name = name,
                     .place = place,
                     .role = FieldInfo::Role::internal,
                     .is_state = true,
                     .copies = 0});
  }
  return table;
}

std::vector<ReadingKind> AtmosphereCase::reading_kinds() const {
  using enum ReadingKind::Rank;
  std::vector<ReadingKind> kinds{{"MAX", "greatest upward wind", "upward wind", "m/s"},
                                 {"MIN", "least upward wind", "upward wind", "m/s"}};
  for (const FieldInfo& field : with_role(fields(), FieldInfo::Role::frames)) {
    const std::string& what = field.long_name;
    const bool is_main = field.name == "w" || field.name == "theta_change";
    const bool is_water = field.style == io::Style::layer;
    const auto rank = is_main || field.is_on_ground ? curve : is_water ? headline : detail;
    kinds.push_back({"MAX." + field.name, "greatest " + what, what, field.units, rank});
    kinds.push_back(
        {"MIN." + field.name, "least " + what, what, field.units, is_main ? rank : detail});
    kinds.push_back({"PROBE.*." + field.name, what + " at *", what, field.units, rank});
  }
  kinds.push_back({"VOLUME.rain", "rain that has fallen", "volume", grid.unit_of_total("m3"),
                   air.is_moist() ? headline : detail});
  kinds.push_back({"DRAG.*", "drag on the ground along *", "drag", grid.unit_of_total("N"),
                   grid.elevations ? headline : detail});
  kinds.push_back({"MASS", "dry air", "mass", grid.unit_of_total("kg")});
  kinds.push_back({"MASS.*", "*", "mass", grid.unit_of_total("kg")});
  return kinds;
}

}  // namespace nijimi::atmosphere
