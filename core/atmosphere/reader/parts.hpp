#pragma once

// The tables of an atmosphere's case, each read after those before it here.

#include "atmosphere/case.hpp"
#include "case/value_reader.hpp"

namespace nijimi::atmosphere {

// A number or a formula, which may have only those of x, y and z that are in `variables`.
Value read_formula(const Entry& entry, std::string_view variables);
inline std::string_view horizontal_names(const Grid& grid) {
  return grid.dimensions == 3 ? "xy" : "x";
}

void read_sides(const Entry& boundary, AtmosphereCase& problem);
// Returns whether the terrain is a map, whose heights are above the sea.
bool read_terrain(const Entry& root, const io::Path& folder, AtmosphereCase& problem);
void read_sounding(const Entry& air_entry, ValueReader& values, bool is_on_map,
                   AtmosphereCase& problem);
void read_air(const Entry& entry, AtmosphereCase& problem);
void read_disturbance(const Entry& entry, ValueReader& values, AtmosphereCase& problem);
void read_layers(const Entry& boundary, AtmosphereCase& problem);

}  // namespace nijimi::atmosphere
