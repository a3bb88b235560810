#include "run/compare.hpp"

#include <fmt/format.h>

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

Comparison compare_fields(io::Raster& a, io::Raster& b, const Closeness& closeness) {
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
    if ((a.has_gaps || b.has_gaps) && std::isnan(a.at(cell)) && std::isnan(b.at(cell))) return;
    const Difference difference(a.at(cell), b.at(cell), closeness);
    absolute.add(difference.absolute, cell);
    relative.add(difference.relative, cell);
    result.agrees = result.agrees && difference.agrees;
  });
  result.report.insert(result.report.end(),
                       {{"MAX_ABSOLUTE", exact(absolute.value)},
                        {"MAX_ABSOLUTE_AT", listed(absolute.place, a.dimensions, ",")},
                        {"MAX_RELATIVE", exact(relative.value)},
                        {"MAX_RELATIVE_AT", listed(relative.place, a.dimensions, ",")}});
  return result;
}

Comparison compare_logs(const io::Path& first, const io::Path& second, const Closeness& closeness) {
  const auto a = io::read_log(first);
  const auto b = io::read_log(second);
  auto either = a;
  either.insert(b.begin(), b.end());
  Comparison result;
  for (const auto& entry : either) {
    const std::string& key = entry.first;
    if (!a.contains(key) || !b.contains(key)) {
      throw InputError(
          fmt::format("{} has no {}= line", (a.contains(key) ? second : first).string(), key));
    }
    const Difference difference(a.at(key), b.at(key), closeness);
    result.report.emplace_back("DIFFERENCE." + key, exact(difference.absolute));
    result.agrees = result.agrees && difference.agrees;
  }
  return result;
}

bool is_field(const io::Path& path) {
  return io::extension_of(path) == ".npy" || io::is_result_name(path);
}

}  // namespace

Comparison compare_files(const io::Path& a, const io::Path& b, const Closeness& closeness) {
  if (is_field(a) != is_field(b))
    throw InputError("compare takes two fields (.npy, .h5) or two logs, not one of each");
  if (!is_field(a)) return compare_logs(a, b, closeness);
  return compare_fields(*io::open_raster(a), *io::open_raster(b), closeness);
}

}  // namespace nijimi
