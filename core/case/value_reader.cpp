#include "case/value_reader.hpp"

#include <fmt/format.h>

#include <cctype>

#include "io/csv.hpp"

namespace nijimi {
namespace {

std::string shape_in_files(const Cell& cells, int dimensions) {
  return fmt::format("({})", fmt::join(cells.rend() - dimensions, cells.rend(), ", "));
}

// Linear between rows. At a repeated time, the later row holds.
double interpolate(const std::vector<io::SeriesRow>& rows, double time) {
  const auto next = std::ranges::upper_bound(rows, time, {}, &io::SeriesRow::time);
  if (next == rows.begin()) return rows.front().value;
  if (next == rows.end()) return rows.back().value;
  const io::SeriesRow& last = *(next - 1);
  return std::lerp(last.value, next->value, (time - last.time) / (next->time - last.time));
}

}  // namespace

Value ValueReader::value(const Entry& entry, std::optional<int> side) {
  Value value;
  if (entry.is_text()) {
    value = entry.blame([&] { return formula_value(entry.text(), case_.grid); });
  } else if (entry.is_table()) {
    entry.allow_only({"file", "series"});
    entry.allow_one_of({"file", "series"});
    value = entry["series"] ? series(entry["series"]) : field(entry["file"], side);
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
  Value value;
  value.varies_in_space = true;
  value.varying = [file, axes](const Cell& cell, const Point& /*point*/, double /*time*/) {
    return file->at({cell[axes[0]], cell[axes[1]], axes[2] < 0 ? 0 : cell[axes[2]]});
  };
  return value;
}

Value ValueReader::series(const Entry& entry) {
  const io::Path file = case_.input_files.emplace_back(path(entry));
  const auto rows = std::make_shared<std::vector<io::SeriesRow>>(
      entry.blame([&] { return io::read_series(file); }));
  if (case_.time && (rows->front().time > 0 || rows->back().time < case_.time->end)) {
    entry.refuse(fmt::format("{} runs from {} to {} s, which does not span the run, 0 to {} s",
                             entry.text(), rows->front().time, rows->back().time, case_.time->end));
  }
  for (std::size_t n = 0; n < rows->size(); ++n) {
    const double time = case_.series_times.emplace_back((*rows)[n].time);
    if (n > 0 && time == (*rows)[n - 1].time) case_.jumps.push_back(time);
  }
  std::ranges::sort(case_.series_times);
  std::ranges::sort(case_.jumps);

  Value value;
  value.varies_in_time = true;
  value.is_series = true;
  value.varying = [rows](const Cell& /*cell*/, const Point& /*point*/, double time) {
    return interpolate(*rows, time);
  };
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
  return entry.blame([&] { return io::open_raster(file); });
}

}  // namespace nijimi
