#include "io/picture.hpp"

#include <cctype>

#include "base/error.hpp"
#include "io/coordinate_system.hpp"
#include "io/tiff.hpp"

namespace nijimi::io {
namespace {

// Its six lines give the steps along a row and down a column, and the first pixel's centre.
GeoTransform read_world_file(const Path& path) {
  const std::string contents = read_text(path);
  std::vector<double> terms;
  for (std::string_view text = contents; !text.empty() && terms.size() < 6;) {
    std::string line(trimmed(take_line(text)));
    std::ranges::replace(line, ',', '.');
    if (!line.empty()) terms.push_back(parse_number(line).value_or(NAN));
  }
  if (terms.size() < 6 || !std::ranges::all_of(terms, [](double x) { return std::isfinite(x); }))
    throw InputError(path.string() + " is not a world file, which is six lines of a number each");
  return {terms[4] - (terms[0] + terms[2]) / 2, terms[0], terms[2],
          terms[5] - (terms[1] + terms[3]) / 2, terms[1], terms[3]};
}

std::string fault_of(const GeoTransform& transform, int rows, bool has_system) {
  if (transform[2] != 0 || transform[4] != 0 || transform[1] < 0)
    return std::string("is rotated") + reprojection_advice;
  const auto is_size = [](double length) { return length >= 1e-30 && length <= 1e30; };
  if (!is_size(transform[1]) || !is_size(std::abs(transform[5])) ||
      !std::isfinite(transform[0] + transform[3]))
    return "has no usable place or size of cell";
  const bool looks_like_degrees =
      transform[1] < 0.02 && std::abs(transform[0]) <= 360 && std::abs(transform[3]) <= 90 &&
      std::max(std::abs(transform[0]),
               std::min(std::abs(transform[3]), std::abs(transform[3] + rows * transform[5]))) >
          0.02;
  if (has_system || !looks_like_degrees) return "";
  return std::string("has no coordinate system and seems to be in degrees") + reprojection_advice;
}

void add_system(Georeference& place, const CoordinateSystem& system, const Cell& cells) {
  place.coordinate_system = system.horizontal_wkt();
  place.is_fault_of_system = place.fault.empty();
  if (place.is_fault_of_system) place.fault = system.fault_over(place, cells);
}

}  // namespace

void take_place(Raster& raster, const StandIn& array, const Path& name) {
  if (std::ranges::all_of(array.centres, [](const auto& along) { return along.empty(); })) return;
  Georeference& place = raster.place.emplace(Georeference{{}, {}, raster.dimensions, "", ""});
  place.centres = array.centres;
  for (int axis = 0; axis < raster.dimensions; ++axis) {
    const std::vector<double>& along = array.centres.at(axis);
    place.is_even = place.is_even && !along.empty();
    if (along.empty()) continue;
    const double spacing = (along.back() - along[0]) / std::max(raster.cells[axis] - 1, 1);
    place.spacing[axis] = spacing;
    place.origin[axis] = along[0] - spacing / 2;
    for (int n = 1; n < std::ssize(along); ++n)
      place.is_even = place.is_even && std::abs(along[n] - along[0] - n * spacing) < 0.01 * spacing;
  }
  const bool has_system = !array.coordinate_system.empty();
  if (!place.is_even) place.fault = "needs evenly spaced coordinates along every axis";
  if (!place.is_even || raster.dimensions != 2 || place.spacing[0] * place.spacing[1] == 0) return;
  place.fault =
      fault_of({place.origin[0], place.spacing[0], 0, place.origin[1], 0, place.spacing[1]},
               raster.cells[1], has_system);
  if (has_system) add_system(place, CoordinateSystem(array.coordinate_system, name), raster.cells);
}

void Tags::add_items(const std::function<std::string(const char*)>& item) {
  for (const char* name : {"units", "unit"}) unit = unit.empty() ? item(name) : unit;
  for (const char* name : {"_FillValue", "missing_value"})
    no_data = no_data ? no_data : parse_number(item(name));
  is_downward = lower_case(item("positive")) == "down";
}

double Picture::stored(const Cell& cell) {
  const int row = is_top_first_ ? cells[1] - 1 - cell[1] : cell[1];
  if (mask_ && mask_->stored({cell[0], cells[1] - 1 - row, 0}) == 0) return NAN;
  const double value = pixel({cell[0], row, cell[2]});
  return value == no_data_ ? NAN : value;
}

std::optional<Path> Picture::find_sidecar(const Path& path, const std::string& extension) {
  std::string upper = extension;
  std::ranges::transform(upper, upper.begin(), [](unsigned char c) { return std::toupper(c); });
  for (const std::string& spelling : {extension, upper}) {
    const Path sidecar = Path(path).replace_extension(spelling);
    std::error_code too_long;
    if (is_regular_file(sidecar, too_long)) return sidecars.emplace_back(sidecar);
  }
  return std::nullopt;
}

void Picture::take_tags(const Path& path, Tags tags) {
  const std::string own = extension_of(path);
  for (const std::string& extension :
       {std::string{'.', own[1], own.back(), 'w'}, own + "w", std::string(".wld")}) {
    const auto world_file = find_sidecar(path, extension);
    if (world_file && !tags.transform) tags.transform = read_world_file(*world_file);
  }
  const auto prj = find_sidecar(path, ".prj");
  const std::string beside = prj ? std::string(trimmed(read_text(*prj))) : "";
  if (tags.coordinate_system.empty()) tags.coordinate_system = beside;
  if (const auto mask = find_suffixed(path, ".msk")) {
    mask_ = open_tiff(*mask);
    if (mask_->cells != Cell{cells[0], cells[1], 1})
      throw InputError(mask->string() + " differs in size from its image");
  }

  no_data_ = tags.no_data;
  unit = tags.unit;
  unpacked = tags.unpacked;
  is_downward = tags.is_downward;
  if (tags.transform) {
    const GeoTransform& to_map = *tags.transform;
    is_top_first_ = to_map[5] < 0;
    place = {{to_map[0], to_map[3] + (is_top_first_ ? cells[1] * to_map[5] : 0), 0},
             {to_map[1], std::abs(to_map[5]), 0},
             2,
             "",
             fault_of(to_map, cells[1], !tags.coordinate_system.empty())};
  }
  if (tags.coordinate_system.empty()) return;

  const CoordinateSystem system(tags.coordinate_system, prj.value_or(path));
  const CoordinateSystem heights = system.height_unit().empty() && !beside.empty()
                                       ? CoordinateSystem(beside, prj.value_or(path))
                                       : system;
  height_unit = heights.height_unit();
  is_downward = is_downward || heights.is_downward();
  if (place) add_system(*place, system, cells);
}

}  // namespace nijimi::io
