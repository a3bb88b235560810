#include "flood/line.hpp"

#include <map>
#include <optional>
#include <set>

namespace nijimi::flood {

Line::Line(const std::vector<Point>& points) {
  for (const Point& point : points) {
    distances_.push_back(points_.empty() ? 0 : length() + distance_in_plan(points_.back(), point));
    points_.push_back(point);
  }
  for (std::size_t n = 1; n < points_.size(); ++n) {
    if (n % chunk == 1) bounds_.emplace_back();
    for (int axis = 0; axis < 2; ++axis) {
      bounds_.back()[axis].add(points_[n - 1][axis]);
      bounds_.back()[axis].add(points_[n][axis]);
    }
  }
}

PathPoint Line::at(double along) const {
  // A point may repeat the one before it, and then makes no segment.
  const auto first = std::ranges::upper_bound(distances_, 0.0);
  const auto last = std::ranges::lower_bound(distances_, length());
  const auto n = std::lower_bound(first, last, along) - distances_.begin();
  const Point& a = points_[n - 1];
  const Point& b = points_[n];
  const double stride = distance_in_plan(a, b);
  const Point heading{(b[0] - a[0]) / stride, (b[1] - a[1]) / stride, 0};
  along -= distances_[n - 1];
  return {{a[0] + along * heading[0], a[1] + along * heading[1],
           a[2] + (b[2] - a[2]) * (along / stride)},
          heading};
}

double Line::project(const Point& point) const {
  double nearest = std::numeric_limits<double>::infinity();
  double found = 0;
  for (std::size_t n = 1; n < points_.size(); ++n) {
    const Point& a = points_[n - 1];
    const double x = points_[n][0] - a[0];
    const double y = points_[n][1] - a[1];
    if (distances_[n] == distances_[n - 1]) continue;
    const double part = ((point[0] - a[0]) * x + (point[1] - a[1]) * y) / (x * x + y * y);
    const double within = std::clamp(part, 0.0, 1.0);
    const double distance = distance_in_plan(point, {a[0] + within * x, a[1] + within * y, 0});
    if (distance >= nearest) continue;
    nearest = distance;
    const bool is_open = distance_in_plan(points_.front(), points_.back()) > 0;
    const bool is_beyond = is_open && ((distances_[n - 1] == 0 && part < 0) ||
                                       (distances_[n] == length() && part > 1));
    found = std::lerp(distances_[n - 1], distances_[n], is_beyond ? part : within);
  }
  return found;
}

double Line::distance_from(const Point& point) const {
  return distance_in_plan(point, at(std::clamp(project(point), 0.0, length())).at);
}

std::vector<std::pair<double, bool>> Line::crossings_by(const Line& other) const {
  const auto leftness = [](const Point& a, const Point& b, const Point& point) {
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0]);
  };
  std::vector<std::pair<double, bool>> crossings;
  for (std::size_t m = 1; m < other.points_.size(); ++m) {
    const Point& c = other.points_[m - 1];
    const Point& d = other.points_[m];
    const auto is_apart = [&](const Extremes& bounds, int axis) {
      return std::max(c[axis], d[axis]) < bounds.min || std::min(c[axis], d[axis]) > bounds.max;
    };
    for (std::size_t n = 1; n < points_.size(); ++n) {
      if (const auto& bounds = bounds_[(n - 1) / chunk];
          is_apart(bounds[0], 0) || is_apart(bounds[1], 1)) {
        n += chunk - 1;
        continue;
      }
      const Point& a = points_[n - 1];
      const Point& b = points_[n];
      const double before = leftness(c, d, a);
      const double after = leftness(c, d, b);
      const bool starts_left = leftness(a, b, c) > 0;
      if ((before > 0) == (after > 0) || starts_left == (leftness(a, b, d) > 0)) continue;
      crossings.emplace_back(std::lerp(distances_[n - 1], distances_[n], before / (before - after)),
                             starts_left);
    }
  }
  return crossings;
}

Lines joined(const Lines& pieces, double gap) {
  const auto end_of = [&](std::size_t end) {
    const std::vector<Point>& points = pieces[end / 2].points();
    return end % 2 == 0 ? points.front() : points.back();
  };
  const auto square_of = [&](const Point& point) {
    return std::pair{std::floor(point[0] / gap), std::floor(point[1] / gap)};
  };
  std::map<std::pair<double, double>, std::vector<std::size_t>> ends;
  for (std::size_t end = 0; end < 2 * pieces.size(); ++end)
    ends[square_of(end_of(end))].push_back(end);
  std::vector<bool> is_used(pieces.size());
  const auto extend = [&](std::vector<Point>& points) {
    const auto [x, y] = square_of(points.back());
    std::optional<std::size_t> next;
    double nearest = gap;
    for (int n = 0; n < 9; ++n) {
      for (const std::size_t end : ends[{x + n % 3 - 1, y + (n - n % 3) / 3.0 - 1}]) {
        const double distance = distance_in_plan(end_of(end), points.back());
        if (is_used[end / 2] || distance >= nearest) continue;
        next = end;
        nearest = distance;
      }
    }
    if (!next) return false;
    is_used[*next / 2] = true;
    const std::vector<Point>& more = pieces[*next / 2].points();
    if (*next % 2 == 0)
      points.insert(points.end(), more.begin(), more.end());
    else
      points.insert(points.end(), more.rbegin(), more.rend());
    return true;
  };
  Lines lines;
  for (std::size_t first = 0; first < pieces.size(); ++first) {
    if (is_used[first]) continue;
    is_used[first] = true;
    std::vector<Point> points = pieces[first].points();
    for (int way = 0; way < 2; ++way) {
      while (extend(points)) {
      }
      std::ranges::reverse(points);
    }
    lines.emplace_back(points);
  }
  return lines;
}

std::vector<Crossing> crossings_of(const Line& line, const Grid& grid) {
  // In cells from the first centre. A nudge in an odd direction keeps the line off all centres.
  const auto index = [&](const Point& point, int axis) {
    return (point[axis] - grid.origin[axis]) / grid.spacing(axis) - 0.5 +
           (axis == 0 ? 1e-6 : 0.618034e-6);
  };
  std::vector<Crossing> crossings;
  const std::vector<Point>& points = line.points();
  for (std::size_t n = 1; n < points.size(); ++n) {
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const int other = 1 - axis;
      const double from = index(points[n - 1], other);
      const double to = index(points[n], other);
      const auto row_after = [&](double place) {
        return static_cast<int>(std::clamp<double>(std::ceil(place), 0, grid.cells[other]));
      };
      for (int row = row_after(std::min(from, to)); row < row_after(std::max(from, to)); ++row) {
        const double part = (row - from) / (to - from);
        const double place =
            std::floor(std::lerp(index(points[n - 1], axis), index(points[n], axis), part));
        if (place < -1 || place >= grid.cells[axis]) continue;
        const double along = std::lerp(line.distance_to(n - 1), line.distance_to(n), part);
        const Cell cell = shifted(shifted({}, other, row), axis, static_cast<int>(place));
        const Point heading = line.at((line.distance_to(n - 1) + line.distance_to(n)) / 2).heading;
        crossings.push_back({{cell, 2 * axis + 1}, along, {line.at(along).at, heading}});
      }
    }
  }
  return crossings;
}

std::vector<Cell> cells_along(const Lines& lines, const Grid& grid) {
  std::set<Cell> cells;
  const auto add = [&](const Point& point) {
    if (grid.holds(point)) cells.insert(grid.cells_touching(point).lo);
  };
  for (const Line& line : lines) {
    add(line.at(line.length() / 2).at);
    for (const Crossing& crossing : crossings_of(line, grid)) add(crossing.place.at);
  }
  return {cells.begin(), cells.end()};
}

}  // namespace nijimi::flood
