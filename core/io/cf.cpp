#include "io/cf.hpp"

#include "base/version.hpp"
#include "io/coordinate_system.hpp"

namespace nijimi::io {
namespace {

constexpr const char* mapping_name = "crs";
constexpr const char* ground_share_name = "z_ground_share";
constexpr std::string_view dated_seconds = "seconds since ";

void add_text(Attributes& attributes, const char* name, const std::string& text) {
  if (!text.empty()) attributes.emplace_back(name, text);
}

bool has_mapping(const ResultLayout& layout) {
  return !layout.coordinate_system.empty() &&
         layout.grid.dimensions == (layout.grid.has_height ? 3 : 2);
}

// The conventions know no time without a date, but for a forecast's lead.
Variable time_variable(const ResultLayout& layout) {
  Variable time{"time", {"time"}, {layout.frames}, {{"long_name", "time"}}};
  const Attributes more =
      layout.start
          ? Attributes{{"units", std::string(dated_seconds) + date_in_words(*layout.start)},
                       {"standard_name", "time"},
                       {"calendar", "proleptic_gregorian"},
                       {"axis", "T"}}
          : Attributes{{"units", "s"}, {"standard_name", "forecast_period"}};
  std::ranges::copy(more, std::back_inserter(time.attributes));
  return time;
}

Variable axis_variable(const Grid& grid, int axis) {
  const std::string name = grid.axis_name(axis);
  const bool is_radius = axis == 0 && grid.coordinates != Coordinates::cartesian;
  const bool is_level = name == "z" && grid.elevations;
  Attributes attributes{
      {"units", "m"},
      {"long_name", is_radius  ? "radius"
                    : is_level ? "height where the ground is at 0"
                               : name},
      {"standard_name", is_level      ? "atmosphere_hybrid_height_coordinate"
                        : name == "z" ? "height"
                                      : "projection_" + name + "_coordinate"},
      {"axis", std::string(1, static_cast<char>(std::toupper(name[0])))},
      {"extent", std::vector{grid.origin[axis], grid.origin[axis] + grid.size[axis]}}};
  if (name == "z") add_text(attributes, "positive", "up");
  if (is_level) {
    add_text(attributes, "formula_terms",
             std::string("a: z b: ") + ground_share_name + " orog: elevation");
    add_text(attributes, "computed_standard_name", "altitude");
  }
  return {name, {name}, {grid.cells[axis]}, attributes, [&grid, axis](Count n) {
            return grid.coordinate(axis, static_cast<double>(n) + 0.5);
          }};
}

Variable faces_variable(const Grid& grid, int axis) {
  const std::string name = faces_name(grid.axis_name(axis));
  return {name,
          {name},
          {grid.cells[axis] + 1},
          {{"units", "m"}, {"long_name", "faces of the cells along " + grid.axis_name(axis)}},
          [&grid, axis](Count n) { return grid.coordinate(axis, static_cast<double>(n)); }};
}

Variable ground_share_variable(const Grid& grid) {
  return {
      ground_share_name,
      {"z"},
      {grid.cells[grid.vertical()]},
      {{"units", "1"}, {"long_name", "part of the ground's elevation by which a level rises"}},
      [&grid](Count n) { return 1 - grid.height(0, static_cast<double>(n) + 0.5) / grid.lid(); }};
}

Variable field_variable(const ResultLayout& layout, const ResultField& field) {
  const Grid& grid = layout.grid;
  Variable variable{field.name, {}, {}, {}};
  if (field.has_frames) variable = {field.name, {"time"}, {layout.frames}, {}};
  for (int axis = layout.dimensions_of(field) - 1; axis >= 0; --axis) {
    variable.dimensions.push_back(grid.axis_name(axis));
    variable.shape.push_back(grid.cells[axis]);
  }
  Attributes& attributes = variable.attributes;
  add_text(attributes, "units", field.units);
  add_text(attributes, "long_name", field.long_name);
  add_text(attributes, "standard_name", field.standard_name);
  if (field.is_map) add_text(attributes, "comment", "of the whole run");
  if (has_mapping(layout)) add_text(attributes, "grid_mapping", mapping_name);
  if (field.is_on_ground)
    add_text(attributes, "place", "ground");
  else if (grid.has_height && field.name == "height")
    add_text(attributes, "positive", "up");
  else if (grid.has_height)
    add_text(attributes, "coordinates", "height");
  return variable;
}

}  // namespace

Variables cf_variables(const ResultLayout& layout) {
  const Grid& grid = layout.grid;
  const std::string source = std::string("nijimi ") + version;
  Variables all{{{"Conventions", "CF-1.8"},
                 {"title", "A result of nijimi"},
                 {"source", source},
                 {"history", "Computed by " + source + ", from the attribute case"},
                 {"case", layout.case_text},
                 {"field", layout.fields[0].name}},
                {time_variable(layout)},
                {}};
  add_text(all.attributes, "crs_wkt", layout.coordinate_system);
  if (grid.coordinates != Coordinates::cartesian) {
    add_text(all.attributes, "geometry",
             grid.coordinates == Coordinates::cylindrical ? "cylindrical" : "spherical");
  }
  for (int axis = grid.dimensions - 1; axis >= 0; --axis) {
    all.coordinates.push_back(axis_variable(grid, axis));
    if (grid.is_graded()) all.coordinates.push_back(faces_variable(grid, axis));
  }
  if (grid.elevations) all.coordinates.push_back(ground_share_variable(grid));
  if (has_mapping(layout)) {
    all.coordinates.push_back(
        {mapping_name, {}, {}, grid_mapping(layout.coordinate_system), [](Count /*n*/) {
           return 0.0;
         }});
  }
  for (const ResultField& field : layout.fields)
    all.fields.push_back(field_variable(layout, field));
  return all;
}

std::string faces_name(const std::string& axis) { return axis + "_faces"; }

bool is_coordinate_name(const std::string& name) {
  return name == "time" || name == mapping_name || name == ground_share_name ||
         name.ends_with("_faces") || std::ranges::count(axis_names, name) > 0;
}

std::optional<Date> start_in(const std::string& time_unit) {
  if (!time_unit.starts_with(dated_seconds)) return std::nullopt;
  return parse_date(std::string_view(time_unit).substr(dated_seconds.size()), DayOrder::day_first);
}

}  // namespace nijimi::io
