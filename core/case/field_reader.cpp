// The values that ValueReader takes from arrays and maps in files.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "case/value_reader.hpp"
#include "io/result_file.hpp"

namespace nijimi {
namespace {

std::string shape_in_files(const Cell& cells, int dimensions) {
  return fmt::format("({})", fmt::join(cells.rend() - dimensions, cells.rend(), ", "));
}

// { 11 = 0.02, 42 = 0.1, other = 0.05 }
PixelValue read_classes(const Entry& classes, const io::Raster& file) {
  std::map<double, double> values;
  for (const std::string& key : classes.keys()) {
    if (key == "other") continue;
    const auto code = parse_number(key);
    if (!code) classes[key].refuse("a class is a code of the map, such as 11, or other");
    if (!values.emplace(*code, classes[key].number()).second) classes[key].refuse("is given twice");
  }
  const double other = classes["other"] ? classes["other"].number() : NAN;
  return [values, other, unpacked = file.unpacked, origin = classes.origin()](const Cell& /*pixel*/,
                                                                              double stored) {
    if (std::isnan(stored)) return other;
    const auto found = values.find(unpacked(stored));
    if (found != values.end()) return found->second;
    if (!std::isnan(other)) return other;
    throw InputError(
        fmt::format("{}: the map has the code {}, which is not listed; add it, or other", origin,
                    unpacked(stored)));
  };
}

void require_centres(const Entry& entry, const std::vector<double>& centres, const Grid& grid,
                     int axis) {
  for (int n = 0; n < std::ssize(centres); ++n) {
    const double centre = grid.coordinate(axis, n + 0.5);
    if (std::abs(centres[n] - centre) <= 0.01 * grid.width(axis, n)) continue;
    entry.refuse(
        fmt::format("{} has other cells than the grid: a centre at {} = {:.10g}, not {:.10g}",
                    entry.text(), grid.axis_name(axis), centres[n], centre));
  }
}

}  // namespace

void ValueReader::require_in_line(const Entry& entry, const io::Raster& file,
                                  const std::array<int, 3>& axes) const {
  if (!file.place) return;
  const Grid& grid = case_.grid;
  const io::Georeference& place = *file.place;
  if (!place.fault.empty() && place.centres.empty()) entry.refuse(entry.text() + " " + place.fault);
  for (int own = 0; own < place.dimensions; ++own) {
    const int axis = axes[own];
    if (axis < 0 || axis >= grid.dimensions) continue;
    if (!place.centres.empty()) {
      require_centres(entry, place.centres[own], grid, axis);
      continue;
    }
    const double margin = place.spacing[own] == 0 ? grid.spacing(axis) / 2 : 0;
    const double start = place.origin[own] - margin;
    const double end = place.origin[own] + place.spacing[own] * file.cells[own] + margin;
    const double gap = std::max(std::abs(start - grid.origin[axis]),
                                std::abs(end - grid.origin[axis] - grid.size[axis]));
    const bool is_graded = grid.is_graded(axis) || !place.faces[own].empty();
    for (int n = 1; is_graded && n < grid.cells[axis]; ++n) {
      const double face = place.face(own, n);
      if (std::abs(face - grid.coordinate(axis, n)) <= 0.01 * grid.width(axis, n)) continue;
      entry.refuse(
          fmt::format("{} has other cells than the grid: a face at {} = {:.10g}, not {:.10g}",
                      entry.text(), grid.axis_name(axis), face, grid.coordinate(axis, n)));
    }
    if (gap <= 0.01 * grid.spacing(axis)) continue;
    entry.refuse(
        fmt::format("{} does not line up with the grid: {} runs from {:.10g} to {:.10g} in it, and "
                    "from {:.10g} to {:.10g} in the grid",
                    entry.text(), grid.axis_name(axis), start, end, grid.origin[axis],
                    grid.origin[axis] + grid.size[axis]));
  }
}

io::Conversion ValueReader::conversion_of(const Entry& entry, const io::Raster& file) const {
  const std::string given = entry["unit"] ? entry["unit"].text() : "";

  // GDAL gives a band the unit of its map's heights, whatever it holds.
  const auto in_heights = io::find_conversion(file.unit, file.height_unit);
  const bool is_same = in_heights && in_heights->is_like({});
  if (reads_heights_ && in_heights && !is_same) {
    entry["file"].refuse(
        fmt::format("{} has values in {}, but its coordinate system has heights in units of {}",
                    entry["file"].text(), file.unit, file.height_unit));
  }
  const std::string stated = reads_heights_ && file.unit.empty() ? file.height_unit
                             : is_same && unit_ != "m"           ? ""
                                                                 : file.unit;
  io::Conversion conversion =
      entry["file"].blame([&] { return io::choose_conversion(stated, given, unit_); });
  if (reads_heights_ && file.is_downward) conversion.scale *= -1;
  return conversion;
}

PixelValue ValueReader::numbers_of(const Entry& table,
                                   const std::shared_ptr<io::Raster>& file) const {
  // In a plain array, a source or flux may well jump to any number.
  const bool may_have_marks = file->place || (unit_ != "W/m2" && unit_ != "W/m3" && !unit_.empty());
  return [file, may_have_marks, is_length = unit_ == "m", name = path(table["file"]),
          conversion = conversion_of(table, *file)](const Cell& pixel, double stored) {
    const double value = conversion(file->unpacked(stored));
    // Nothing on Earth is 9 km high. From 1e20 up, a length is plainly a gap.
    const bool is_gap = is_length && std::abs(value) >= 1e20;
    const bool is_unearthly = is_length && std::abs(value) >= 9000 && !is_gap;
    if (is_unearthly || (may_have_marks && io::may_be_mark(stored)))
      io::require_no_mark(*file, pixel, name);
    return is_gap ? NAN : value;
  };
}

Overlay ValueReader::overlay(const Entry& entry, const io::Georeference& place,
                             const Cell& pixels) const {
  try {
    Overlay found(case_, place, pixels);
    if (found.pixels_under(case_.grid.box()).empty())
      throw InputError("lies wholly outside the terrain; are its coordinates in another system?");
    return found;
  } catch (const InputError& error) {
    entry.refuse(entry.text() + " " + error.what());
  }
}

Value ValueReader::field(const Entry& table, std::optional<int> side) {
  table.allow_only(takes_any_map_ ? std::vector<std::string>{"file", "series", "unit", "classes"}
                                  : std::vector<std::string>{"file", "series", "unit"});
  table.allow_one_of({"classes", "unit"});
  const Grid& grid = case_.grid;
  const Entry entry = table["file"];
  if (case_.laying) entry.refuse("has a value for each cell, so [grid] needs cells");
  const auto file = raster(entry);
  const PixelValue value_of =
      table["classes"] ? read_classes(table["classes"], *file) : numbers_of(table, file);

  // The grid's axis that each of the file's axes runs along, or -1.
  std::array<int, 3> axes{0, 1, 2};
  std::string wanted = shape_in_files(grid.cells, grid.dimensions);
  Cell wanted_cells = grid.cells;
  if (side && file->cells != grid.cells) {
    axes = {axis_of(*side) == 0 ? 1 : 0, axis_of(*side) == 2 ? 1 : 2, -1};
    wanted_cells = {grid.cells[axes[0]], grid.cells[axes[1]], 1};
    wanted += ", or the side's, " + shape_in_files(wanted_cells, std::max(grid.dimensions - 1, 1));
  }
  // A result's level is the ground's where it is dry, which would be water on another grid.
  const bool is_map = file->place && file->place->dimensions == 2 && file->cells[2] == 1 &&
                      !io::is_result_name(entry.text());
  if (takes_any_map_ && is_map && grid.dimensions == 2 &&
      (axes[2] > 0 || file->cells != wanted_cells)) {
    Overlay pixels = overlay(entry, *file->place, file->cells);
    if (!pixels.is_one_to_one())
      return Value::of_cell(resampled(file, std::move(pixels), grid, value_of, reads_heights_));
  } else if (file->cells != wanted_cells) {
    entry.refuse(fmt::format("{} has shape {}, but must have the grid's, {}; x comes last",
                             entry.text(), shape_in_files(file->cells, file->dimensions), wanted));
  } else {
    require_in_line(entry, *file, axes);
  }
  return Value::of_cell([file, axes, value_of](const Cell& cell) {
    const Cell pixel{cell[axes[0]], cell[axes[1]], axes[2] < 0 ? 0 : cell[axes[2]]};
    return value_of(pixel, file->stored(pixel));
  });
}

}  // namespace nijimi
