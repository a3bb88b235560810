#pragma once

// Regions of space, which know no grid. Any thread may ask them anything.

#include <memory>
#include <vector>

#include "formula/formula.hpp"
#include "shape/space.hpp"

namespace nijimi::shape {

enum class Cover { none, part, all };

struct Crossing {
  double along;  // from 0 at the start of a segment to 1 at its end
  Point normal;  // of length 1, pointing either way
};

class Shape {
 public:
  virtual ~Shape() = default;

  virtual bool contains(const Point& point) const = 0;

  // `part` may also stand for a box that is hard to decide.
  virtual Cover cover(const Bounds& box) const = 0;

  // Adds every place where a segment passes through the surface, and perhaps some others.
  virtual void add_crossings(const Point& from, const Point& to,
                             std::vector<Crossing>& crossings) const = 0;

  // A slanting wire, which halving a far wider box would be slow to find, can say where it is: it
  // adds places along an axis that lie close together wherever it passes through.
  virtual bool is_wire_in(const Bounds& /*box*/) const { return false; }
  virtual void add_close_cuts(const Bounds& /*box*/, int /*axis*/,
                              std::vector<double>& /*cuts*/) const {}

  Bounds bounds;
  std::array<std::vector<double>, 3> planes;  // by axis, where it has flat faces across that
  // By axis, a length in which the rest of its surface turns far; infinite if there is no rest.
  Point radius{Bounds::endless, Bounds::endless, Bounds::endless};

  bool has_only_planes() const { return std::isinf(std::ranges::min(radius)); }
};

using Triangle = std::array<Point, 3>;

std::shared_ptr<const Shape> make_box(const Bounds& box, int dimensions);
std::shared_ptr<const Shape> make_ball(const Point& centre, double radius, int dimensions);
std::shared_ptr<const Shape> make_cylinder(const Point& from, const Point& to, double radius,
                                           int dimensions);

// Where a formula is not 0, within a domain.
std::shared_ptr<const Shape> make_formula_shape(const formula::Expression& inside,
                                                const Bounds& domain, int dimensions);

// Refuses triangles that do not close.
std::shared_ptr<const Shape> make_mesh(std::vector<Triangle> triangles);

}  // namespace nijimi::shape
