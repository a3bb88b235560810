#include "shape/recipe.hpp"

#include "shape/shape.hpp"

namespace nijimi::shape {

std::shared_ptr<const Shape> make_shape(const Recipe& recipe, const Geometry& grid) {
  using enum Recipe::Kind;
  const std::vector<Point>& points = recipe.points;
  if (recipe.kind == box) return make_box({points.at(0), points.at(1)}, grid.dimensions);
  if (recipe.kind == ball) return make_ball(points.at(0), recipe.radius, grid.dimensions);
  if (recipe.kind == cylinder)
    return make_cylinder(points.at(0), points.at(1), recipe.radius, grid.dimensions);
  if (recipe.kind == formula) {
    return make_formula_shape(formula::parse(recipe.formula, grid.dimensions),
                              Bounds::of(grid, grid.box()), grid.dimensions);
  }
  std::vector<Triangle> triangles(points.size() / 3);
  for (std::size_t n = 0; n < 3 * triangles.size(); ++n) triangles[n / 3][n % 3] = points[n];
  return make_mesh(std::move(triangles));
}

}  // namespace nijimi::shape
