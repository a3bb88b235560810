#include "diffusion/bench/problems.hpp"

#include <memory>
#include <numbers>
#include <random>

namespace nijimi::diffusion {
namespace {

// The same on every machine, unlike the standard distributions.
double noise(const Cell& cell) {
  std::uint64_t bits =
      cell[0] * 0x9E3779B97F4A7C15U + cell[1] * 0xC2B2AE3D27D4EB4FU + cell[2] * 0x165667B19E3779F9U;
  bits = (bits ^ bits >> 31U) * 0xD6E8FEB86659FD93U;
  return std::ldexp(static_cast<double>((bits ^ bits >> 29U) >> 11U), -53);
}

struct Mode {
  std::array<std::vector<double>, 2> sines;
  double decay = 1;  // per step

  Mode(const Builtin& builtin, int order) {
    for (int axis = 0; axis < 2; ++axis) {
      const Count points = axis == 0 ? builtin.nx : builtin.ny;
      const double angle = order * std::numbers::pi / static_cast<double>(points - 1);
      for (int n = 1; n < points - 1; ++n) sines[axis].push_back(std::sin(angle * n));
      decay -= 4 * builtin.alpha * std::pow(std::sin(angle / 2), 2);
    }
  }

  double at(const Cell& cell) const { return sines[0][cell[0]] * sines[1][cell[1]]; }
};

constexpr int ripple_order = 3;
constexpr double ripple_height = 0.1;

DiffusionCase plain_box(int dimensions, int size) {
  DiffusionCase problem;
  problem.grid.dimensions = dimensions;
  for (int axis = 0; axis < dimensions; ++axis)
    problem.grid.size[axis] = problem.grid.cells[axis] = size;
  problem.materials.emplace_back().conductivity.fill(0.1);
  return problem;
}

}  // namespace

DiffusionCase SineModes::to_case() const {
  DiffusionCase problem = builtin.to_case();
  problem.initial = Value::of_cell(
      [slow = Mode(builtin, 1), ripple = Mode(builtin, ripple_order)](const Cell& cell) {
        return slow.at(cell) + ripple_height * ripple.at(cell);
      });
  return problem;
}

double SineModes::exact(const Cell& cell, Count steps) const {
  const auto after_steps = [&](const Mode& mode) {
    return mode.at(cell) * std::pow(mode.decay, steps);
  };
  return after_steps(Mode(builtin, 1)) + ripple_height * after_steps(Mode(builtin, ripple_order));
}

DiffusionCase rough_box(int dimensions, int size, Count steps) {
  DiffusionCase problem = plain_box(dimensions, size);
  problem.initial = Value::of_cell([](const Cell& cell) { return 1 + noise(cell); });
  problem.time = Time{static_cast<double>(steps), 1, "step", Scheme::explicit_steps};
  return problem;
}

void add_sides(DiffusionCase& problem) {
  problem.sides[0] = BoundaryCondition::dirichlet(Value(2));
  problem.sides[1].flux = Value(0.01);
  problem.sides[2].convection = problem.sides[3].convection = Value(0.05);
  problem.sides[2].outside = problem.sides[3].outside = Value(1);
  problem.grid.periodic[2] = problem.grid.dimensions == 3;
}

void add_materials(DiffusionCase& problem, int count, int width) {
  problem.label_at = [=](const Cell& cell) {
    return std::floor(count * noise({cell[0] / width, cell[1] / width, cell[2] / width}));
  };
  problem.materials.resize(count);
  for (int n = 0; n < count; ++n) {
    Material& material = problem.materials[n];
    material.region.label = n;
    material.conductivity.fill(0.01 + 0.1 * noise({n, 1, 0}));
    material.capacity = 1 + noise({n, 2, 0});
  }
}

DiffusionCase steady_box(int dimensions, int size) {
  DiffusionCase problem = plain_box(dimensions, size);
  problem.materials[0].conductivity.fill(1);
  // A value that varies along the side, so that the answer is not simply linear.
  problem.sides[0] = BoundaryCondition::dirichlet(
      Value::of_cell([](const Cell& cell) { return 1 + noise(cell); }));
  problem.sides[1] = BoundaryCondition::dirichlet(Value(0));
  return problem;
}

std::vector<std::uint8_t> random_balls(int size) {
  const Box grid{{0, 0, 0}, {size, size, size}};
  const int radius = std::max(size / 32, 2);
  std::vector<std::uint8_t> inside(grid.count());
  std::mt19937 random(1);
  for (Count filled = 0; 2 * filled < grid.count();) {
    Cell centre{};
    for (int& index : centre) index = static_cast<int>(random() % size);
    visit_cells(
        Box::around(centre).grown({radius, radius, radius}).clipped(grid), [&](const Cell& cell) {
          if (std::hypot(cell[0] - centre[0], cell[1] - centre[1], cell[2] - centre[2]) > radius)
            return;
          filled += 1 - std::exchange(inside[grid.position(cell)], 1);
        });
  }
  return inside;
}

DiffusionCase steady_balls(int size, double contrast) {
  DiffusionCase problem = steady_box(3, size);
  const auto inside = std::make_shared<std::vector<std::uint8_t>>(random_balls(size));
  const Box grid = problem.grid.box();
  Material& balls = problem.materials.emplace_back();
  balls.region.test = [=](const Cell& cell) { return (*inside)[grid.position(cell)] != 0; };
  balls.conductivity.fill(contrast);
  return problem;
}

}  // namespace nijimi::diffusion
