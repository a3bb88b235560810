#include "case/overlay.hpp"

#include "base/error.hpp"
#include "base/sum.hpp"
#include "io/coordinate_system.hpp"

namespace nijimi {
namespace {

// Over this many metres, one projection bends a straight line of another by millimetres.
constexpr double lattice_spacing = 500;
// In pixels. Edges that should coincide differ by round-off.
constexpr double sliver = 1e-6;

// The signed area that lies below an edge and in the unit square.
double area_below(double x0, double y0, double x1, double y1) {
  const double from = std::clamp(x0, 0.0, 1.0);
  const double to = std::clamp(x1, 0.0, 1.0);
  if (from == to) return 0;
  const auto height_at = [&](double x) { return std::lerp(y0, y1, (x - x0) / (x1 - x0)); };
  const auto [low, high] = std::minmax({height_at(from), height_at(to)});
  const double bottom = std::clamp(low, 0.0, 1.0);
  const double top = std::clamp(high, 0.0, 1.0);
  if (low == high) return (to - from) * top;
  const double above = std::max(high, 1.0) - std::max(low, 1.0);
  return (to - from) * ((top - bottom) * (top + bottom) / 2 + above) / (high - low);
}

int index_below(double place) { return static_cast<int>(std::clamp(std::floor(place), -1e9, 1e9)); }

}  // namespace

Overlay::Overlay(const Case& problem, const io::Georeference& place, const Cell& pixels)
    : cells_(problem.grid.cells), pixels_{{}, pixels}, lattice_{{}, {2, 2, 1}} {
  const Grid& grid = problem.grid;
  std::optional<io::CoordinateSystem> system;
  if (!place.coordinate_system.empty() && place.coordinate_system != problem.coordinate_system)
    system.emplace(place.coordinate_system, "the map");
  const bool is_reprojected = system && !problem.coordinate_system.empty();
  if (!place.fault.empty() && !(is_reprojected && place.is_fault_of_system))
    throw InputError(place.fault);
  if (system && !is_reprojected && (system->is_in_degrees() || system->metres_per_unit() != 1))
    throw InputError("is not in metres, and the terrain has no coordinate system to convert it to");

  for (int axis = 0; is_reprojected && axis < 2; ++axis)
    lattice_.hi[axis] =
        2 + std::min(index_below(grid.size[axis] / lattice_spacing), cells_[axis] - 1);
  std::vector<Point> points;
  visit_cells(lattice_, [&](const Cell& node) {
    const auto along = [&](int axis) {
      return grid.origin[axis] + grid.size[axis] * node[axis] / (lattice_.hi[axis] - 1);
    };
    points.push_back({along(0), along(1), 0});
  });
  if (is_reprojected)
    io::CoordinateSystem(problem.coordinate_system, "the terrain").reproject(points, *system);

  const bool is_in_degrees = is_reprojected && system->is_in_degrees();
  const double span = place.spacing[0] * pixels[0];
  circles_globe_ = is_in_degrees && std::abs(span - 360) < place.spacing[0] / 2;
  double longitude = place.origin[0] + span / 2;
  for (Point& point : points) {
    if (!std::isfinite(point[0] + point[1]))
      throw InputError("has a coordinate system that does not reach the terrain");
    if (is_in_degrees) longitude = point[0] += 360 * std::round((longitude - point[0]) / 360);
    // A single row or column has no known width, and so reaches across the whole grid.
    const auto along = [&](int axis) {
      const Cell node = lattice_.cell_at(&point - points.data());
      return place.spacing[axis] > 0 ? (point[axis] - place.origin[axis]) / place.spacing[axis]
                                     : node[axis] / (lattice_.hi[axis] - 1.0);
    };
    places_.push_back({along(0), along(1)});
  }
}

Overlay::Place Overlay::place_of(double i, double j) const {
  Cell node{};
  Place part{i, j};
  for (int axis = 0; axis < 2; ++axis) {
    part[axis] *= (lattice_.hi[axis] - 1.0) / cells_[axis];
    node[axis] = std::clamp(static_cast<int>(part[axis]), 0, lattice_.hi[axis] - 2);
    part[axis] -= node[axis];
  }
  const Place* const below = &places_[lattice_.position(node)];
  const Place* const above = below + lattice_.hi[0];
  const auto between = [](double from, double to, double way) { return from + way * (to - from); };
  Place place{};
  for (int axis = 0; axis < 2; ++axis) {
    place[axis] = between(between(below[0][axis], below[1][axis], part[0]),
                          between(above[0][axis], above[1][axis], part[0]), part[1]);
    if (const double whole = std::rint(place[axis]); std::abs(place[axis] - whole) < sliver)
      place[axis] = whole;
  }
  return place;
}

Overlay::Corners Overlay::corners_of(const Cell& cell) const {
  const auto [i, j, k] = cell;
  return {place_of(i, j), place_of(i + 1, j), place_of(i + 1, j + 1), place_of(i, j + 1)};
}

bool Overlay::is_one_to_one() const {
  bool is_in_line = cells_ == pixels_.hi;
  visit_cells(lattice_, [&](const Cell& node) {
    for (int axis = 0; axis < 2; ++axis) {
      const double own = 1.0 * cells_[axis] * node[axis] / (lattice_.hi[axis] - 1);
      is_in_line = is_in_line && std::abs(places_[lattice_.position(node)][axis] - own) <= 0.01;
    }
  });
  return is_in_line;
}

Cell Overlay::wrapped(const Cell& pixel) const {
  return {circles_globe_ ? wrap(pixel[0], pixels_.hi[0]) : pixel[0], pixel[1], 0};
}

std::optional<Cell> Overlay::pixel_at_centre(const Cell& cell) const {
  const Place centre = place_of(cell[0] + 0.5, cell[1] + 0.5);
  const Cell pixel = wrapped({index_below(centre[0]), index_below(centre[1]), 0});
  return pixels_.contains(pixel) ? std::optional(pixel) : std::nullopt;
}

void Overlay::find_shares(Corners corners, std::vector<Share>& shares) const {
  shares.clear();
  Box under{{}, {1, 1, 1}};
  for (int axis = 0; axis < 2; ++axis) {
    Extremes range;
    for (const Place& corner : corners) range.add(corner[axis]);
    under = under.with_range(axis, index_below(range.min), -index_below(-range.max));
    for (Place& corner : corners) corner[axis] -= under.lo[axis];
  }
  const auto [a, b, c, d] = corners;
  const double area = ((c[0] - a[0]) * (d[1] - b[1]) - (d[0] - b[0]) * (c[1] - a[1])) / 2;
  const Box reach = pixels_.grown({circles_globe_ ? pixels_.hi[0] : 0, 0, 0});
  visit_cells(under.clipped(reach), [&](const Cell& pixel) {
    const double x = pixel[0] - under.lo[0];
    const double y = pixel[1] - under.lo[1];
    double overlap = 0;
    for (int n = 0; n < 4 && under.count() > 1; ++n) {
      const Place& from = corners[n];
      const Place& to = corners[(n + 1) % 4];
      overlap -= area_below(from[0] - x, from[1] - y, to[0] - x, to[1] - y);
    }
    const double part = under.count() > 1 ? overlap / area : 1;
    if (part > sliver * sliver) shares.push_back({wrapped(pixel), part});
  });
}

void Overlay::find_shares(const Cell& cell, std::vector<Share>& shares) const {
  find_shares(corners_of(cell), shares);
}

void Overlay::find_smooth_shares(const Cell& cell, std::vector<Share>& shares) const {
  const auto [a, b, c, d] = corners_of(cell);
  const auto [x, y] = place_of(cell[0] + 0.5, cell[1] + 0.5);
  const auto half_width = [](const Place& from, const Place& one, const Place& other, int axis) {
    const double first = one[axis] - from[axis];
    const double second = other[axis] - from[axis];
    return std::max(std::sqrt(first * first + second * second), 1.0) / 2;
  };
  const double dx = half_width(a, b, d, 0);
  const double dy = half_width(a, b, d, 1);
  find_shares(Corners{{{x - dx, y - dy}, {x + dx, y - dy}, {x + dx, y + dy}, {x - dx, y + dy}}},
              shares);
}

Box Overlay::pixels_under(const Box& cells) const {
  std::array<Extremes, 2> range;
  const auto add = [&](double i, double j) {
    for (int axis = 0; axis < 2; ++axis) range[axis].add(place_of(i, j)[axis]);
  };
  for (int n = 0; n < std::max(lattice_.hi[0], lattice_.hi[1]); ++n) {
    const auto along = [&](int axis) {
      return std::clamp<double>(1.0 * cells_[axis] * n / (lattice_.hi[axis] - 1), cells.lo[axis],
                                cells.hi[axis]);
    };
    for (const Cell& end : {cells.lo, cells.hi}) {
      add(along(0), end[1]);
      add(end[0], along(1));
    }
  }
  Box under = pixels_;
  for (int axis = circles_globe_ ? 1 : 0; axis < 2; ++axis) {
    under =
        under.with_range(axis, index_below(range[axis].min) - 1, index_below(range[axis].max) + 2);
  }
  return under.clipped(pixels_);
}

}  // namespace nijimi
