// Boxes, balls and cylinders.

#include "shape/shape.hpp"

namespace nijimi::shape {
namespace {

// Where a coordinate, which goes from `start` to `end` along the segment, passes `level`.
void add_level(double start, double end, double level, const Point& normal,
               std::vector<Crossing>& crossings) {
  if ((start < level) != (end < level))
    crossings.push_back({(level - start) / (end - start), normal});
}

// Where `offset` + along × `step` has the length `radius`.
void add_circle(const Point& offset, const Point& step, double radius,
                std::vector<Crossing>& crossings) {
  const double square = dot(step, step);
  if (square == 0) return;
  const double nearest = -dot(offset, step) / square;
  const double miss = norm(offset + nearest * step);
  if (miss >= radius) return;
  const double half = std::sqrt((radius - miss) * (radius + miss) / square);
  for (const double along : {nearest - half, nearest + half}) {
    if (along > 0 && along < 1) crossings.push_back({along, direction(offset + along * step)});
  }
}

class Convex : public Shape {
 public:
  Cover cover(const Bounds& box) const final {
    if (!bounds.overlaps(box) || is_clear_of(box)) return Cover::none;
    for (int corner = 0; corner < 8; ++corner) {
      if (!contains(box.corner(corner))) return Cover::part;
    }
    return Cover::all;
  }

 private:
  virtual bool is_clear_of(const Bounds& /*box*/) const { return false; }
};

class Cuboid : public Convex {
 public:
  Cuboid(const Bounds& box, int dimensions) {
    bounds = box;
    for (int axis = 0; axis < dimensions; ++axis) planes[axis] = {box.lo[axis], box.hi[axis]};
  }

  bool contains(const Point& point) const override { return bounds.contains(point); }

  void add_crossings(const Point& from, const Point& to,
                     std::vector<Crossing>& crossings) const override {
    for (int axis = 0; axis < 3; ++axis) {
      for (const double plane : planes[axis])
        add_level(from[axis], to[axis], plane, unit_along(axis), crossings);
    }
  }
};

class Ball : public Convex {
 public:
  Ball(const Point& centre, double its_radius, int dimensions) : centre_(centre), r_(its_radius) {
    bounds = {centre, centre};
    for (int axis = 0; axis < dimensions; ++axis) {
      bounds = bounds.with_range(axis, centre[axis] - r_, centre[axis] + r_);
      radius[axis] = r_;
    }
  }

  bool contains(const Point& point) const override { return norm(point - centre_) <= r_; }

  void add_crossings(const Point& from, const Point& to,
                     std::vector<Crossing>& crossings) const override {
    add_circle(from - centre_, to - from, r_, crossings);
  }

 private:
  bool is_clear_of(const Bounds& box) const override { return !contains(box.nearest_to(centre_)); }

  Point centre_;
  double r_;
};

class Cylinder : public Convex {
 public:
  Cylinder(const Point& from, const Point& to, double its_radius, int dimensions)
      : start_(from), axis_(direction(to - from)), length_(norm(to - from)), r_(its_radius) {
    for (int axis = 0; axis < dimensions; ++axis) {
      const double sine = norm(with_coordinate(axis_, axis, 0));
      reach_[axis] = r_ * sine;
      if (sine > 0) radius[axis] = r_;
      if (sine == 0) planes[axis] = {from[axis], to[axis]};
    }
    for (const Point& point : {from - reach_, from + reach_, to - reach_, to + reach_})
      bounds.add(point);
  }

  bool contains(const Point& point) const override {
    return height(point) >= 0 && height(point) <= length_ && norm(radial(point - start_)) <= r_;
  }

  void add_crossings(const Point& from, const Point& to,
                     std::vector<Crossing>& crossings) const override {
    const Count first = std::ssize(crossings);
    for (const double end : {0.0, length_})
      add_level(height(from), height(to), end, axis_, crossings);
    add_circle(radial(from - start_), radial(to - from), r_, crossings);
    // The ends' planes and the endless tube would pass for surfaces, and hide the true ones.
    const auto is_off = [&](const Crossing& crossing) {
      const Point point = from + crossing.along * (to - from);
      return std::abs(height(point) - length_ / 2) > 0.500001 * length_ ||
             norm(radial(point - start_)) > 1.000001 * r_;
    };
    crossings.erase(std::remove_if(crossings.begin() + first, crossings.end(), is_off),
                    crossings.end());
  }

  bool is_wire_in(const Bounds& box) const override {
    return std::ranges::min(reach_) > 0 && norm(box.hi - box.lo) > 12 * r_;
  }

  void add_close_cuts(const Bounds& box, int axis, std::vector<double>& cuts) const override {
    add_span(box, axis, 0, length_, cuts);
    if (box.width(0) * box.width(1) * box.width(2) == 0) return;
    for (const double end : {0.0, length_}) add_span(box, axis, end, end, cuts);
    for (int side = 0; side < side_count; ++side) {
      const double plane = (side % 2 == 0 ? box.lo : box.hi)[axis_of(side)];
      add_span(box.with_range(axis_of(side), plane, plane), axis, 0, length_, cuts);
    }
  }

 private:
  // Divides the stretch of an axis in which the part between two heights may meet a box.
  void add_span(const Bounds& box, int axis, double low, double high,
                std::vector<double>& cuts) const {
    for (int n = 0; n < 3; ++n) {
      const double below = box.lo[n] - reach_[n] - start_[n];
      const double above = box.hi[n] + reach_[n] - start_[n];
      if (axis_[n] == 0 && (below > 0 || above < 0)) return;
      if (axis_[n] == 0) continue;
      low = std::max(low, (axis_[n] > 0 ? below : above) / axis_[n]);
      high = std::min(high, (axis_[n] > 0 ? above : below) / axis_[n]);
    }
    if (low > high) return;
    constexpr int parts = 20;
    const auto [first, last] = std::minmax({low * axis_[axis], high * axis_[axis]});
    for (int n = 0; n <= parts; ++n)
      cuts.push_back(start_[axis] +
                     std::lerp(first - reach_[axis], last + reach_[axis], 1.0 * n / parts));
  }

  double height(const Point& point) const { return dot(point - start_, axis_); }
  Point radial(const Point& offset) const { return offset - dot(offset, axis_) * axis_; }

  // Whether the box is wholly beyond an end, or beyond the tangent plane that faces it.
  bool is_clear_of(const Bounds& box) const override {
    const auto is_beyond = [&](const Point& normal, double level) {
      for (int corner = 0; corner < 8; ++corner) {
        if (dot(box.corner(corner) - start_, normal) <= level) return false;
      }
      return true;
    };
    const Point outwards = radial(box.centre() - start_);
    return is_beyond(axis_, length_) || is_beyond(-1 * axis_, 0) ||
           (norm(outwards) > r_ && is_beyond(direction(outwards), r_));
  }

  Point start_, axis_;
  Point reach_{};  // of its ends' discs, by axis
  double length_, r_;
};

}  // namespace

std::shared_ptr<const Shape> make_box(const Bounds& box, int dimensions) {
  return std::make_shared<Cuboid>(box, dimensions);
}

std::shared_ptr<const Shape> make_ball(const Point& centre, double radius, int dimensions) {
  const auto ball = std::make_shared<Ball>(centre, radius, dimensions);
  return dimensions == 1 ? make_box(ball->bounds, 1) : ball;
}

std::shared_ptr<const Shape> make_cylinder(const Point& from, const Point& to, double radius,
                                           int dimensions) {
  const auto cylinder = std::make_shared<Cylinder>(from, to, radius, dimensions);
  const bool is_box = dimensions < 3 && (from[0] == to[0] || from[1] == to[1]);
  return is_box ? make_box(cylinder->bounds, dimensions) : cylinder;
}

}  // namespace nijimi::shape
