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
    Point reach{};
    for (int axis = 0; axis < dimensions; ++axis) {
      const double sine = norm(with_coordinate(axis_, axis, 0));
      reach[axis] = r_ * sine;
      if (sine > 0) radius[axis] = r_;
      if (sine == 0) planes[axis] = {from[axis], to[axis]};
    }
    for (const Point& point : {from - reach, from + reach, to - reach, to + reach})
      bounds.add(point);
  }

  bool contains(const Point& point) const override {
    return height(point) >= 0 && height(point) <= length_ && norm(radial(point - start_)) <= r_;
  }

  void add_crossings(const Point& from, const Point& to,
                     std::vector<Crossing>& crossings) const override {
    for (const double end : {0.0, length_})
      add_level(height(from), height(to), end, axis_, crossings);
    add_circle(radial(from - start_), radial(to - from), r_, crossings);
  }

 private:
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
    return is_beyond(axis_, length_) || is_beyond(-1 * axis_, 0) ||
           is_beyond(direction(radial(box.centre() - start_)), r_);
  }

  Point start_, axis_;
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
