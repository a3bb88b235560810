#include "compare/compare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "base/error.hpp"
#include "io/log.hpp"
#include "io/result_file.hpp"

namespace nijimi {
namespace {

struct Difference {
  double absolute;
  double relative;
  bool agrees;

  Difference(double a, double b, const Closeness& closeness) {
    const double size = std::max(std::abs(a), std::abs(b));
    const bool is_finite = std::isfinite(a) && std::isfinite(b);
    absolute = is_finite ? std::abs(a - b) : INFINITY;
    relative = !is_finite ? INFINITY : size > 0 ? absolute / size : 0;
    agrees = is_finite && absolute <= closeness.absolute + closeness.relative * size;
  }
};

struct Largest {
  double value = 0;
  Cell place{};

  void add(double candidate, const Cell& cell) {
    if (candidate > value) *this = {candidate, cell};
  }
};

// In a result, NaN only ever marks a gap: a run stops before it writes any other.
Comparison compare_fields(io::Raster& a, io::Raster& b, const Closeness& closeness, bool has_gaps) {
  const auto listed = [&](const Cell& cell, int dimensions, const char* between) {
    return fmt::format("{}", fmt::join(cell.begin(), cell.begin() + dimensions, between));
  };
  Comparison result{{{"CELLS", listed(a.cells, a.dimensions, "x")}}, a.cells == b.cells};
  if (!result.agrees) {
    result.report.emplace_back("OTHER_CELLS", listed(b.cells, b.dimensions, "x"));
    return result;
  }
  Largest absolute;
  Largest relative;
  visit_cells({{}, a.cells}, [&](const Cell& cell) {
    if (has_gaps && std::isnan(a.at(cell)) && std::isnan(b.at(cell))) return;
    const Difference difference(a.at(cell), b.at(cell), closeness);
    absolute.add(difference.absolute, cell);
    relative.add(difference.relative, cell);
    result.agrees = result.agrees && difference.agrees;
  });
  result.largest_difference = absolute.value;
  result.report.insert(result.report.end(),
                       {{"MAX_ABSOLUTE", exact(absolute.value)},
                        {"MAX_ABSOLUTE_AT", listed(absolute.place, a.dimensions, ",")},
                        {"MAX_RELATIVE", exact(relative.value)},
                        {"MAX_RELATIVE_AT", listed(relative.place, a.dimensions, ",")}});
  return result;
}

// The farthest that the faces of two grids lie apart, beside a cell's length.
double grid_difference(const io::Raster& a, const io::Raster& b) {
  double most = 0;
  for (int axis = 0; axis < a.dimensions && a.place && b.place; ++axis) {
    const double shift = a.place->origin[axis] - b.place->origin[axis];
    const double stretch = (a.place->spacing[axis] - b.place->spacing[axis]) * a.cells[axis];
    const double length =
        a.place->spacing[axis] > 0 ? a.place->spacing[axis] : std::abs(a.place->origin[axis]);
    if (shift != 0 || stretch != 0)
      most = std::max({most, std::abs(shift) / length, std::abs(shift + stretch) / length});
    const bool is_graded = !a.place->faces[axis].empty() || !b.place->faces[axis].empty();
    for (int n = 1; is_graded && n < std::min(a.cells[axis], b.cells[axis]); ++n)
      most = std::max(most, std::abs(a.place->face(axis, n) - b.place->face(axis, n)) / length);
  }
  return most;
}

// Adds to a comparison of the main fields.
void compare_rest(const io::Path& first, const io::Path& second, const Closeness& closeness,
                  Comparison& result) {
  std::vector<std::string> differing;
  const auto note = [&](const std::string& name, double difference, bool agrees) {
    result.report.emplace_back("DIFFERENCE." + name, exact(difference));
    if (!agrees) differing.push_back(name);
  };
  const auto a_times = io::frame_times(first);
  const auto b_times = io::frame_times(second);
  const Difference in_time(a_times.back(), b_times.back(), {1e-10, 0});
  note("time", in_time.absolute, in_time.agrees);
  const double in_grid = grid_difference(*io::open_raster(first), *io::open_raster(second));
  note("grid", in_grid, in_grid <= 1e-6);
  const auto names = io::field_names(first);
  if (names != io::field_names(second)) differing.emplace_back("fields");
  for (const std::string& name :
       names == io::field_names(second) ? names : std::vector<std::string>{}) {
    io::StoredField a(first, name, std::ssize(a_times) - 1);
    io::StoredField b(second, name, std::ssize(b_times) - 1);
    const Comparison field = compare_fields(a, b, closeness, true);
    note(name, field.largest_difference, field.agrees);
    if (a.unit != b.unit && !a.unit.empty() && !b.unit.empty()) differing.emplace_back("units");
  }
  if (differing.empty()) return;
  result.report.emplace_back("DIFFERS", fmt::format("{}", fmt::join(differing, ",")));
  result.agrees = false;
}

Comparison compare_logs(const io::Path& first, const io::Path& second, const Closeness& closeness,
                        const std::vector<std::string>& reading_kinds) {
  const auto a = io::read_log(first, reading_kinds);
  const auto b = io::read_log(second, reading_kinds);
  auto either = a;
  either.insert(b.begin(), b.end());
  Comparison result;
  for (const auto& entry : either) {
    const std::string& key = entry.first;
    if (!a.contains(key) || !b.contains(key)) {
      throw InputError(
          fmt::format("{} has no {}= line", (a.contains(key) ? second : first).string(), key));
    }
    // A dry gauge has no level.
    const bool are_gaps =
        key.find('.') != std::string::npos && std::isnan(a.at(key)) && std::isnan(b.at(key));
    const Difference difference(are_gaps ? 0 : a.at(key), are_gaps ? 0 : b.at(key), closeness);
    result.report.emplace_back("DIFFERENCE." + key, exact(difference.absolute));
    result.agrees = result.agrees && difference.agrees;
  }
  return result;
}

bool is_field(const io::Path& path) {
  return io::extension_of(path) == ".npy" || io::is_result_name(path);
}

}  // namespace

Comparison compare_files(const io::Path& a, const io::Path& b, const Closeness& closeness,
                         const std::vector<std::string>& reading_kinds) {
  if (is_field(a) != is_field(b))
    throw InputError("compare takes two fields (.npy, .h5) or two logs, not one of each");
  if (!is_field(a)) return compare_logs(a, b, closeness, reading_kinds);
  const auto first = io::open_raster(a);
  const auto second = io::open_raster(b);
  Comparison result =
      compare_fields(*first, *second, closeness, io::is_result_name(a) || io::is_result_name(b));
  if (first->place && second->place && first->cells == second->cells)
    compare_rest(a, b, closeness, result);
  return result;
}

}  // namespace nijimi
