#include "io/stored_layout.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "io/cf.hpp"
#include "io/result_file.hpp"

namespace nijimi {
namespace shape {
NLOHMANN_JSON_SERIALIZE_ENUM(Recipe::Kind, {{Recipe::Kind::box, "box"},
                                            {Recipe::Kind::ball, "ball"},
                                            {Recipe::Kind::cylinder, "cylinder"},
                                            {Recipe::Kind::mesh, "mesh"},
                                            {Recipe::Kind::formula, "formula"}})
}

namespace io {
NLOHMANN_JSON_SERIALIZE_ENUM(Style, {{Style::warm, "warm"},
                                     {Style::layer, "layer"},
                                     {Style::diverging, "diverging"},
                                     {Style::relief, "relief"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Region::Fill, {{Region::Fill::solid, "solid"},
                                            {Region::Fill::surroundings, "surroundings"},
                                            {Region::Fill::nothing, "nothing"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Landmark::Kind, {{Landmark::Kind::probe, "probe"},
                                              {Landmark::Kind::inflow, "inflow"},
                                              {Landmark::Kind::levee, "levee"},
                                              {Landmark::Kind::breach, "breach"},
                                              {Landmark::Kind::culvert, "culvert"},
                                              {Landmark::Kind::transect, "transect"},
                                              {Landmark::Kind::river, "river"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ResultReading, name, label, quantity, units, is_drawn)

namespace {

using Json = nlohmann::json;

// Its attribute `parts` says, in JSON, how many of them each part takes in turn.
constexpr const char* points_name = "nijimi/scene";

void add_scene(Hdf5File& file, const ResultLayout& layout) {
  std::vector<double> numbers;
  const auto keep = [&](const std::vector<Point>& points) {
    for (const Point& point : points) numbers.insert(numbers.end(), point.begin(), point.end());
    return points.size();
  };
  Json parts{{"fields", Json::array()}, {"regions", Json::array()}, {"landmarks", Json::array()}};
  for (const ResultField& field : layout.fields)
    parts["fields"].push_back(
        {{"name", field.name}, {"style", field.style}, {"is_map", field.is_map}});
  for (const Region& region : layout.scene.regions) {
    Json& part = parts["regions"].emplace_back(Json{{"name", region.name}, {"fill", region.fill}});
    if (const auto& shape = region.shape) {
      part["shape"] = {{"kind", shape->kind},
                       {"points", keep(shape->points)},
                       {"radius", shape->radius},
                       {"formula", shape->formula}};
    }
  }
  for (const Landmark& mark : layout.scene.landmarks)
    parts["landmarks"].push_back(
        {{"kind", mark.kind}, {"name", mark.name}, {"points", keep(mark.path)}});
  numbers.resize(
      std::max<std::size_t>(numbers.size(), 3));  // netCDF takes an empty axis as endless
  const Hdf5File::Shape shape{std::ssize(numbers) / 3, 3};
  file.add_array(points_name, shape);
  file.write(points_name, {0, 0}, shape, numbers);
  file.set_text(points_name, "parts", parts.dump());
}

void read_scene(const Hdf5File& file, ResultLayout& layout) {
  Count first = 0;
  const auto take = [&](const Json& part) {
    const Count count = std::min(part.at("points").get<Count>(), file.shape(points_name).at(0));
    std::vector<double> numbers(3 * count);
    if (count > 0)
      file.read(points_name, {std::exchange(first, first + count), 0}, {count, 3}, numbers);
    std::vector<Point> points(count);
    for (Count n = 0; n < 3 * count; ++n) points[n / 3][n % 3] = numbers[n];
    return points;
  };
  const Json parts = Json::parse(file.text(points_name, "parts"));
  for (const Json& part : parts.at("fields")) {
    layout.fields.push_back(
        {.name = part.at("name"), .style = part.at("style"), .is_map = part.at("is_map")});
  }
  for (const Json& part : parts.at("regions")) {
    Region& region = layout.scene.regions.emplace_back(Region{part.at("name"), part.at("fill")});
    if (!part.contains("shape")) continue;
    const Json& given = part["shape"];
    region.shape = std::make_shared<shape::Recipe>(
        shape::Recipe{given.at("kind"), take(given), given.at("radius"), given.at("formula")});
  }
  for (const Json& part : parts.at("landmarks"))
    layout.scene.landmarks.push_back({part.at("kind"), part.at("name"), take(part)});
}

// Release 0.1.0 stored no scene. Its only fields were u and a flood's.
std::vector<ResultField> first_release_fields(const Path& result, const std::string& main) {
  std::vector<ResultField> fields;
  for (const std::string& name : field_names(result)) {
    const bool is_greatest = name.starts_with("max_");
    fields.push_back({.name = name,
                      .style = name == "elevation"              ? Style::relief
                               : is_greatest || name == "depth" ? Style::layer
                               : name.starts_with("velocity")   ? Style::diverging
                                                                : Style::warm,
                      .is_map = is_greatest || name == "arrival_time"});
  }
  std::stable_partition(fields.begin(), fields.end(), [&](const ResultField& field) {
    return field.name == main || field.name == "max_depth";
  });
  return fields;
}

std::string text_or_none(const Hdf5File& file, const std::string& owner, const std::string& name) {
  return file.has_attribute(owner, name) ? file.text(owner, name) : "";
}

Grid read_grid(const Path& result, const Hdf5File& file) {
  const StoredField main(result, file.text("/", "field"), 0);
  const Georeference place = main.place.value_or(Georeference{});
  Grid grid;
  grid.dimensions = main.dimensions;
  grid.cells = main.cells;
  grid.has_height = file.has("height");
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    grid.origin[axis] = place.origin[axis];
    grid.size[axis] = place.spacing[axis] > 0 ? place.spacing[axis] * grid.cells[axis] : 1;
    if (file.has_attribute(grid.axis_name(axis), "extent")) {
      const std::vector<double> extent = file.numbers(grid.axis_name(axis), "extent");
      grid.origin[axis] = extent.at(0);
      grid.size[axis] = extent.at(1) - extent.at(0);
    }
    if (!place.faces[axis].empty()) grid.set_faces(axis, place.faces[axis]);
  }
  const std::string geometry = text_or_none(file, "/", "geometry");
  if (!geometry.empty())
    grid.coordinates = geometry == "spherical" ? Coordinates::spherical : Coordinates::cylindrical;
  if (!file.has(corners_name)) return grid;
  std::vector<double> elevations(grid.ground_of(grid.box()).count());
  StoredField(result, "elevation", 0).read(grid.ground_of(grid.box()), elevations);
  grid.elevations = std::make_shared<const std::vector<double>>(std::move(elevations));
  return grid;
}

}  // namespace

void add_picture_parts(Hdf5File& file, const ResultLayout& layout) {
  add_scene(file, layout);
  if (layout.scene.needs_cell_regions())
    file.add_array(cell_regions, file_shape(layout.grid.box(), layout.grid.dimensions),
                   Storage::bytes);
  if (layout.readings.empty()) return;
  file.add_array(readings_name, {layout.frames, std::ssize(layout.readings)});
  file.set_text(readings_name, "columns", Json(layout.readings).dump());
}

ResultLayout read_layout(const Path& result) try {
  const Hdf5File file(result, Hdf5File::Mode::read);
  ResultLayout layout{read_grid(result, file)};
  layout.start = start_in(file.text("time", "units"));
  layout.frames = file.shape("time").at(0);
  if (file.has(points_name))
    read_scene(file, layout);
  else
    layout.fields = first_release_fields(result, file.text("/", "field"));
  for (ResultField& field : layout.fields) {
    field.units = text_or_none(file, field.name, "units");
    field.long_name = text_or_none(file, field.name, "long_name");
    field.is_on_ground = file.has_attribute(field.name, "place");
    field.has_frames = std::ssize(file.shape(field.name)) > layout.dimensions_of(field);
  }
  if (file.has(readings_name))
    Json::parse(file.text(readings_name, "columns")).get_to(layout.readings);
  return layout;
} catch (const Json::exception& error) {
  throw InputError(result.string() + " is damaged: " + error.what());
}

}  // namespace io
}  // namespace nijimi
