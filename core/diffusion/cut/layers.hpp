#pragma once

#include "diffusion/case.hpp"

namespace nijimi::diffusion {

// A stretch of a straight line that lies in one material.
struct Leg {
  int material;
  Point from, to;
  Point normal;  // of the surface where it begins, pointing onwards; 0 for the first
};

using Legs = std::vector<Leg>;

// Of one leg, measured across its surfaces. The way's ends stand for those of the first and last.
struct Thickness {
  double length;
  Point normal;
};

Thickness thickness_of(const Legs& legs, std::size_t n, const Point& start, const Point& end);

inline double resistance_of(double length, double conductivity) {
  return conductivity > 0 ? length / conductivity : INFINITY;
}

// The materials that may show in some part of space: one beneath, and shapes that cover some of it.
class Layers {
 public:
  Layers(const DiffusionCase& problem, int base) : case_(&problem), base_(base) {}
  static Layers all_over(const DiffusionCase& problem, int base);

  int base() const { return base_; }
  const std::vector<int>& partial() const { return partial_; }  // the top one first
  const shape::Shape& shape_of(int material) const {
    return *case_->materials[material].region.shape;
  }

  Layers within(const Bounds& box) const;
  Layers over(int base) const;  // the same, with a material painted in at its own depth

  int material_at(const Point& point) const;
  Legs trace(const Point& from, const Point& to) const;

  // Of a surface that passes within reach of a point, facing roughly one way; else that way.
  Point normal_near(const Point& at, const Point& roughly, double reach) const;

  // The divergence of a surface's normal, from where it lies a little way off; 0 at a sharp edge.
  double curvature(const Point& at, const Point& normal, double reach) const;

 private:
  const DiffusionCase* case_;
  int base_;
  std::vector<int> partial_;
};

// One past the last, outside the grid.
int material_at_point(const DiffusionCase& problem, const Point& point);

// Removes what a line passes through only because it cuts the corner of a hollow in one material.
void remove_shortcuts(Legs& legs);

// Some cells, less a margin within which a surface counts as lying on their faces.
Bounds inner_bounds(const Grid& grid, const Box& cells);

}  // namespace nijimi::diffusion
