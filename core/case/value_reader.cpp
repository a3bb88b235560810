#include "case/value_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

namespace nijimi {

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

Value ValueReader::value(const Entry& entry, std::optional<int> side, Between between) {
  Value value;
  if (entry.is_text()) {
    value = entry.blame([&] { return formula_value(entry.text(), case_.grid); });
  } else if (entry.is_table()) {
    entry.allow_one_of({"file", "series"});
    if (!entry["series"]) {
      value = field(entry, side);
    } else {
      value.series = std::make_shared<Series>(
          series_->read(entry, unit_, between == Between::held, case_.whole_run()));
      value.varies_in_time = true;
      input(entry["series"]);
    }
  } else if (entry) {
    value = Value(entry.number());
  }
  if (value.varies_in_time && !case_.time) {
    entry.refuse("varies in time, but a case without [time] is steady");
  }
  value.origin = entry.origin();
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
    extents.push_back(fmt::format("{} runs from {:.10g} to {:.10g}", grid.axis_name(axis),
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

io::Path ValueReader::input(const Entry& entry) {
  return case_.input_files.emplace_back(path(entry));
}

std::shared_ptr<io::Raster> ValueReader::raster(const Entry& entry) {
  const io::Path file = input(entry);
  auto opened = entry.blame([&] { return io::open_raster(file, quantity_); });
  std::ranges::copy(opened->sidecars, std::back_inserter(case_.sidecar_files));
  return opened;
}

}  // namespace nijimi
