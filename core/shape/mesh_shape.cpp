// A closed surface of triangles, in a bounding volume hierarchy.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "shape/shape.hpp"

namespace nijimi::shape {
namespace {

Point area_vector(const Triangle& t) { return 0.5 * cross(t[1] - t[0], t[2] - t[0]); }

Bounds bounds_of(const Triangle& triangle) {
  Bounds bounds;
  for (const Point& corner : triangle) bounds.add(corner);
  return bounds;
}

// Möller and Trumbore (1997). The triangle is taken as larger by the part `margin`.
std::optional<double> hit(const Triangle& t, const Point& from, const Point& step, double margin) {
  const Point first = t[1] - t[0];
  const Point second = t[2] - t[0];
  const Point across_second = cross(step, second);
  const double determinant = dot(first, across_second);
  if (determinant == 0) return std::nullopt;
  const Point offset = from - t[0];
  const Point across_first = cross(offset, first);
  const double a = dot(offset, across_second) / determinant;
  const double b = dot(step, across_first) / determinant;
  const double along = dot(second, across_first) / determinant;
  if (a < -margin || b < -margin || a + b > 1 + margin || along < 0 || along > 1)
    return std::nullopt;
  return along;
}

// By the separating axes of Akenine-Möller (2001).
bool touches(const Triangle& t, const Bounds& box) {
  const Point centre = box.centre();
  const auto separates = [&](const Point& way) {
    const double reach = std::abs(way[0]) * box.width(0) + std::abs(way[1]) * box.width(1) +
                         std::abs(way[2]) * box.width(2);
    const auto [low, high] =
        std::minmax({dot(t[0] - centre, way), dot(t[1] - centre, way), dot(t[2] - centre, way)});
    return 2 * low > reach || 2 * high < -reach;
  };
  if (!box.overlaps(bounds_of(t)) || separates(area_vector(t))) return false;
  for (int n = 0; n < 9; ++n) {
    if (separates(cross(t[(n + 1) % 3] - t[n % 3], unit_along(n / 3)))) return false;
  }
  return true;
}

bool is_met_by(const Bounds& box, const Point& from, const Point& per_step) {
  double enters = 0;
  double leaves = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double low = (box.lo[axis] - from[axis]) * per_step[axis];
    const double high = (box.hi[axis] - from[axis]) * per_step[axis];
    enters = std::max(enters, std::min(low, high));
    leaves = std::min(leaves, std::max(low, high));
  }
  return enters <= leaves * (1 + 1e-12);
}

// Whether neighbours all agree on which side is out. Refuses an edge that has no neighbour.
bool is_oriented(const std::vector<Triangle>& triangles) {
  std::vector<std::tuple<Point, Point, int>> edges;
  for (const Triangle& t : triangles) {
    for (int n = 0; n < 3; ++n) {
      const auto [low, high] = std::minmax(t[n], t[(n + 1) % 3]);
      if (low != high) edges.emplace_back(low, high, t[n] == low ? 1 : -1);
    }
  }
  std::ranges::sort(edges);
  bool agree = true;
  int sum = 0;
  for (std::size_t n = 0; n < edges.size(); ++n) {
    const auto& [low, high, way] = edges[n];
    sum += way;
    if (n + 1 < edges.size() && std::get<0>(edges[n + 1]) == low &&
        std::get<1>(edges[n + 1]) == high)
      continue;
    if (sum % 2 != 0) {
      throw InputError(
          fmt::format("the surface is not closed, so it has no inside: it has a gap at x = {:g}, y "
                      "= {:g}, z = {:g}",
                      (low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2));
    }
    agree = std::exchange(sum, 0) == 0 && agree;
  }
  return agree;
}

class Mesh : public Shape {
 public:
  explicit Mesh(std::vector<Triangle> triangles)
      : triangles_(std::move(triangles)), is_oriented_(is_oriented(triangles_)) {
    add_node(0, static_cast<int>(triangles_.size()));
    bounds = nodes_[0].bounds;
    find_planes();
  }

  // By the winding number, so that bodies may overlap. The ray's slope is one that no part has.
  bool contains(const Point& point) const override {
    if (!bounds.contains(point)) return false;
    const Point step =
        2 * norm(bounds.hi - bounds.lo) * Point{0.7548776662, 0.5698402910, 0.3247179572};
    const Point per_step{1 / step[0], 1 / step[1], 1 / step[2]};
    int winding = 0;
    visit([&](const Bounds& box) { return is_met_by(box, point, per_step); },
          [&](const Triangle& t) {
            if (hit(t, point, step, 0)) winding += dot(area_vector(t), step) > 0 ? 1 : -1;
          });
    return is_oriented_ ? winding != 0 : winding % 2 != 0;
  }

  Cover cover(const Bounds& box) const override {
    bool is_cut = false;
    visit([&](const Bounds& node) { return !is_cut && node.overlaps(box); },
          [&](const Triangle& t) { is_cut = is_cut || touches(t, box); });
    return is_cut ? Cover::part : contains(box.centre()) ? Cover::all : Cover::none;
  }

  void add_crossings(const Point& from, const Point& to,
                     std::vector<Crossing>& crossings) const override {
    Bounds segment{from, from};
    segment.add(to);
    visit([&](const Bounds& node) { return node.overlaps(segment); },
          [&](const Triangle& t) {
            if (const auto along = hit(t, from, to - from, 1e-10))
              crossings.push_back({*along, direction(area_vector(t))});
          });
  }

 private:
  static constexpr int most_in_leaf = 4;

  // In depth-first order, so that a node's first child follows it.
  struct Node {
    Bounds bounds;
    int first, end;  // of its triangles
    int after = 0;   // the next node that is not beneath it
  };

  void add_node(int first, int end) {
    Bounds all;
    Bounds middles;
    for (int n = first; n < end; ++n) {
      for (const Point& corner : triangles_[n]) all.add(corner);
      middles.add(bounds_of(triangles_[n]).centre());
    }
    const std::size_t own = nodes_.size();
    nodes_.push_back({all, first, end});
    if (end - first > most_in_leaf) {
      const int axis = axis_of(side_towards(middles.hi - middles.lo));
      const int middle = (first + end) / 2;
      const auto start = triangles_.begin();
      std::ranges::nth_element(start + first, start + middle, start + end, {},
                               [&](const Triangle& t) { return bounds_of(t).centre()[axis]; });
      add_node(first, middle);
      add_node(middle, end);
    }
    nodes_[own].after = static_cast<int>(nodes_.size());
  }

  template <class Enters, class Visit>
  void visit(const Enters& enters, const Visit& each) const {
    for (std::size_t n = 0; n < nodes_.size();) {
      const Node& node = nodes_[n];
      const bool is_entered = enters(node.bounds);
      n = is_entered ? n + 1 : node.after;
      if (!is_entered || node.end - node.first > most_in_leaf) continue;
      for (int triangle = node.first; triangle < node.end; ++triangle) each(triangles_[triangle]);
    }
  }

  // A plane with under a hundredth of the surface is more likely a facet of something round.
  void find_planes() {
    std::map<std::pair<int, double>, double> flat;
    double total = 0;
    double volume = 0;
    for (const Triangle& t : triangles_) {
      total += norm(area_vector(t));
      volume += dot(t[0] - bounds.lo, area_vector(t)) / 3;
      for (int axis = 0; axis < 3; ++axis) {
        if (bounds_of(t).width(axis) == 0) flat[{axis, t[0][axis]}] += norm(area_vector(t));
      }
    }
    double rest = total;
    for (const auto& [plane, area] : flat) {
      if (area < total / 100) continue;
      planes[plane.first].push_back(plane.second);
      rest -= area;
    }
    for (int axis = 0; axis < 3 && rest > 1e-9 * total; ++axis)
      radius[axis] = std::min(bounds.width(axis) / 2, 3 * std::abs(volume) / total);
  }

  std::vector<Triangle> triangles_;
  bool is_oriented_;
  std::vector<Node> nodes_;
};

}  // namespace

std::shared_ptr<const Shape> make_mesh(std::vector<Triangle> triangles) {
  // Programs may give one corner as 0 and as 1e-16, which must match.
  Bounds all;
  for (const Triangle& triangle : triangles) {
    for (const Point& corner : triangle) all.add(corner);
  }
  const double speck = 1e-9 * norm(all.hi - all.lo);
  for (Triangle& triangle : triangles) {
    for (Point& corner : triangle)
      std::ranges::replace_if(
          corner, [&](double value) { return std::abs(value) < speck; }, 0.0);
  }
  return std::make_shared<Mesh>(std::move(triangles));
}

}  // namespace nijimi::shape
