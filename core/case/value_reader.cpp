#include "case/value_reader.hpp"

#include <fmt/format.h>

#include <cctype>

#include "case/series.hpp"
#include "io/csv.hpp"

namespace nijimi {
namespace {

std::string shape_in_files(const Cell& cells, int dimensions) {
  return fmt::format("({})", fmt::join(cells.rend() - dimensions, cells.rend(), ", "));
}

}  // namespace

Value ValueReader::fixed_value(const Entry& entry) {
  Value result = value(entry);
  if (result.varies_in_time) entry.refuse("cannot vary in time");
  return result;
}

Value ValueReader::not_negative(const Entry& entry, Between between) {
  Value result = value(entry, std::nullopt, between);
  if (result.is_constant() && result.constant < 0) entry.refuse("must be 0 or more");
  set_floor(entry, {0, "is negative"}, result);
  return result;
}

void ValueReader::set_floor(const Entry& entry, const Value::Floor& floor, Value& value) {
  value.floor = floor;
  if (value.is_constant() && value.constant < floor.least) entry.refuse(floor.complaint);
  if (!value.series) return;
  for (const io::SeriesRow& row : value.series->rows()) {
    if (row.value < floor.least)
      entry.refuse(fmt::format("{} at t = {} s", floor.complaint, brief(row.time)));
  }
}

Value ValueReader::discharge(const Entry& entry) {
  Value result = not_negative(entry.required());
  if (result.varies_in_space) entry.refuse("is a total, so it may vary only in time");
  return result;
}

Value ValueReader::value(const Entry& entry, std::optional<int> side, Between between) {
  Value value;
  if (entry.is_text()) {
    value = entry.blame([&] { return formula_value(entry.text(), case_.grid); });
  } else if (entry.is_table()) {
    entry.allow_only({"file", "series"});
    entry.allow_one_of({"file", "series"});
    value = entry["series"] ? series(entry["series"], between) : field(entry["file"], side);
  } else if (entry) {
    value = Value(entry.number());
  }
  if (value.varies_in_time && !case_.time) {
    entry.refuse("varies in time, but a case without [time] is steady");
  }
  value.origin = entry.origin();
  return value;
}

Value ValueReader::field(const Entry& entry, std::optional<int> side) {
  const Grid& grid = case_.grid;
  const auto file = raster(entry);

  if (file->place) {
    for (int axis = 0; axis < 2; ++axis) {
      const double start = file->place->origin[axis];
      const double end = start + file->place->spacing[axis] * file->cells[axis];
      const double gap = std::max(std::abs(start - grid.origin[axis]),
                                  std::abs(end - grid.origin[axis] - grid.size[axis]));
      if (gap <= 0.01 * grid.spacing(axis) && file->place->fault.empty()) continue;
      entry.refuse(
          fmt::format("{} does not line up with the grid: {} runs from {} to {} in it, and from {} "
                      "to {} in the grid. {}",
                      entry.text(), axis_names[axis], start, end, grid.origin[axis],
                      grid.origin[axis] + grid.size[axis], file->place->fault));
    }
  }

  // The grid's axis that each of the file's axes runs along, or -1.
  std::array<int, 3> axes{0, 1, 2};
  if (file->cells != grid.cells) {
    std::string wanted = shape_in_files(grid.cells, grid.dimensions);
    Cell side_cells = grid.cells;
    if (side) {
      axes = {axis_of(*side) == 0 ? 1 : 0, axis_of(*side) == 2 ? 1 : 2, -1};
      side_cells = {grid.cells[axes[0]], grid.cells[axes[1]], 1};
      wanted += ", or the side's, " + shape_in_files(side_cells, std::max(grid.dimensions - 1, 1));
    }
    if (file->cells != side_cells) {
      entry.refuse(fmt::format("{} has shape {}, but must have the grid's, {}; x comes last",
                               entry.text(), shape_in_files(file->cells, file->dimensions),
                               wanted));
    }
  }
  return Value::of_cell([file, axes](const Cell& cell) {
    return file->at({cell[axes[0]], cell[axes[1]], axes[2] < 0 ? 0 : cell[axes[2]]});
  });
}

Value ValueReader::series(const Entry& entry, Between between) {
  const io::Path file = case_.input_files.emplace_back(path(entry));
  auto rows = entry.blame([&] { return io::read_series(file); });
  // Rain that has stopped stays stopped.
  const bool has_ended = between == Between::held && rows.back().value == 0;
  if (case_.time && (rows.front().time > 0 || (rows.back().time < case_.time->end && !has_ended))) {
    entry.refuse(fmt::format("{} runs from {} to {} s, which does not span the run, 0 to {} s",
                             entry.text(), rows.front().time, rows.back().time, case_.time->end));
  }
  Value value;
  value.varies_in_time = true;
  value.series = std::make_shared<Series>(std::move(rows), between == Between::held);
  return value;
}

Point ValueReader::point(const Entry& entry) const {
  const int dimensions = case_.grid.dimensions;
  const auto parts = dimensions == 1 && !entry.is_list() ? std::vector{entry} : entry.list();
  if (std::ssize(parts) != dimensions) {
    entry.refuse(fmt::format("has {} numbers, but the grid is {}-D", parts.size(), dimensions));
  }
  Point point{};
  for (int axis = 0; axis < dimensions; ++axis) point[axis] = parts[axis].number();
  return point;
}

Point ValueReader::point_in_grid(const Entry& entry, const std::string& name) const {
  const Grid& grid = case_.grid;
  const Point at = point(entry);
  if (grid.holds(at)) return at;
  std::vector<std::string> extents;
  extents.reserve(grid.dimensions);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    extents.push_back(fmt::format("{} runs from {:.10g} to {:.10g}", axis_names[axis],
                                  grid.origin[axis], grid.origin[axis] + grid.size[axis]));
  }
  entry.refuse(fmt::format("{} is outside the grid, where {}", name, fmt::join(extents, " and ")));
}

std::string ValueReader::name(const Entry& entry, std::vector<std::string>& taken) {
  std::string name = entry.text();
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter >= 0x80 || letter == '_' || letter == '-' ||
           letter == ' ';
  };
  if (name.empty() || !std::all_of(name.begin(), name.end(), is_plain)) {
    entry.refuse("a name is made of letters, digits, spaces, _ and -");
  }
  if (std::find(taken.begin(), taken.end(), name) != taken.end()) {
    entry.refuse("the name " + name + " is already in use");
  }
  taken.push_back(name);
  return name;
}

io::Path ValueReader::path(const Entry& entry) const {
  if (entry.text().empty()) entry.refuse("must name a file");
  return folder_ / entry.text();
}

std::shared_ptr<io::Raster> ValueReader::raster(const Entry& entry) {
  const io::Path file = case_.input_files.emplace_back(path(entry));
  return entry.blame([&] { return io::open_raster(file, quantity_); });
}

}  // namespace nijimi
