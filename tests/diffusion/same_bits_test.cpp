// Tuned equals reference, bit for bit, on seeded random cases. Every run's balance is checked too.

#include <rapidcheck.h>

#include "diffusion/bench/problems.hpp"
#include "solved.hpp"

namespace nijimi::diffusion {
namespace {

int between(int least, int most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}
bool one_in(int count) { return between(1, count) == 1; }

// Lengths cluster where tiles and strips end.
int length(int longest) {
  const int near = std::array{6, 32, 48, 64, 240, 256, 464, 480, 512, 768, 992}[between(0, 10)];
  return std::max(one_in(2) && near < longest ? near + between(-5, 20) : between(1, longest), 6);
}

DiffusionCase random_uniform_case(int dimensions) {
  DiffusionCase problem = rough_box(dimensions, 1, between(1, dimensions == 3 ? 19 : 55));
  Grid& grid = problem.grid;
  const bool is_oblong = one_in(3);
  for (int axis = 0; axis < dimensions; ++axis) {
    const int longest = std::array{3000, axis == 0 ? 1100 : 120,
                                   axis == 0   ? 270
                                   : axis == 1 ? 80
                                               : 24}[dimensions - 1];
    grid.cells[axis] = length(longest);
    grid.size[axis] = grid.cells[axis] * (is_oblong ? 1 + 0.3 * axis : 1);
    grid.periodic[axis] = one_in(4);
  }
  for (int side = 0; side < 2 * dimensions; ++side) {
    if (grid.periodic[axis_of(side)]) continue;
    BoundaryCondition& boundary = problem.sides[side];
    const int kind = between(0, 3);
    boundary.is_dirichlet = kind == 0;
    boundary.outside = Value(between(-3, 3));
    boundary.flux = Value(kind == 1 ? 0.05 * between(-3, 3) : 0);
    boundary.convection = Value(kind == 2 ? 0.07 * between(1, 9) : 0);
  }
  return problem;
}

// From the table in docs/numerics.md.
std::string expected_schedule(const DiffusionCase& problem) {
  const Grid& grid = problem.grid;
  const auto any_material = [&](const auto& test) {
    return std::ranges::any_of(problem.materials, test);
  };
  const bool has_table =
      any_material([](const Material& m) { return !m.conductivity_table.empty(); });
  const bool has_field =
      any_material([](const Material& m) { return m.conductivity_field.has_value(); });
  const bool has_moving_source =
      any_material([](const Material& m) { return m.source.varies_in_space_and_time(); });
  const bool has_fixed_source = any_material(
      [](const Material& m) { return m.source.varies_in_space && !m.source.varies_in_time; });
  const int halo = Partition(grid, test_context().ranks.count(), 0).widest_halo();
  if (problem.materials.size() == 1 && problem.materials[0].source.is_constant()) {
    const Box walls = grid.walled_box();
    const bool suits_gpu =
        halo >= 4 && (grid.dimensions == 2 ? walls.extent(0) >= 40
                                           : grid.dimensions == 3 && walls.extent(1) >= 8);
    return !runs_on_gpu() || suits_gpu ? "uniform-blocked" : "reference";
  }
  const bool suits_device =
      !runs_on_gpu() || grid.dimensions == 2 || (!has_field && !problem.has_boundary_regions());
  if (grid.dimensions > 1 && halo > 1 && !has_table && !has_moving_source && suits_device)
    return "mixed-blocked";
  const bool has_runs = (has_table || !has_field) && (runs_on_gpu() || !has_fixed_source);
  return has_runs ? "mixed-runs" : "general";
}

// Without the schedules' names, two runs by the same one would pass.
testing::AssertionResult gives_same_bits(const DiffusionCase& problem, bool is_single = false) {
  const Solved tuned(problem, {true, is_single});
  const Solved reference(problem, {false, is_single});
  const std::string expected = expected_schedule(problem);
  const bool is_uniform = expected == "uniform-blocked" || expected == "reference";
  if (tuned.schedule == expected && reference.schedule == (is_uniform ? "reference" : "general") &&
      tuned.field == reference.field)
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << problem.grid.describe_cells() << (is_single ? " single: " : " double: ")
         << tuned.schedule << " (expected " << expected << ") against " << reference.schedule;
}

void require_same_bits(const DiffusionCase& problem) {
  const testing::AssertionResult result = gives_same_bits(problem, one_in(3));
  if (!result) RC_FAIL(result.message());
}

TEST(SameBits, OneMaterial) {
  for (int dimensions = 1; dimensions <= 3; ++dimensions) {
    EXPECT_TRUE(rc::check([&] {
      DiffusionCase problem = random_uniform_case(dimensions);
      if (one_in(3)) problem.materials[0].source = Value(0.01 * between(-3, 3));
      require_same_bits(problem);
    }));
  }
}

// Large enough for GPUs to cut it into many waves, and for CPUs to write past their caches.
TEST(SameBits, OnALargeGrid) {
  DiffusionCase problem = rough_box(2, 3001, 29);
  add_sides(problem);
  EXPECT_TRUE(gives_same_bits(problem));
  add_materials(problem, 255, 37);
  EXPECT_TRUE(gives_same_bits(problem));
  problem = rough_box(3, 201, 9);
  add_sides(problem);
  EXPECT_TRUE(gives_same_bits(problem));
  add_materials(problem, 255, 13);
  EXPECT_TRUE(gives_same_bits(problem));
}

// Constant, or varying in time, in space, or in both.
Value random_value(const Grid& grid, double size) {
  const std::string shape = std::array{"1", "1", "cos(t)", "sin(x)", "sin(x + t)"}[between(0, 4)];
  return formula_value(brief(size) + " * " + shape, grid);
}

BoundaryCondition random_boundary(const Grid& grid) {
  BoundaryCondition boundary;
  boundary.outside = formula_value(one_in(2) ? "3" : "3 + sin(t)", grid);
  boundary.is_dirichlet = one_in(2);
  if (boundary.is_dirichlet) return boundary;
  boundary.convection = Value(0.07 * between(1, 9));
  boundary.emissivity = one_in(2) ? 0.9 : 0;
  return boundary;
}

DiffusionCase random_mixed_case(int dimensions) {
  DiffusionCase problem = random_uniform_case(dimensions);
  const Grid& grid = problem.grid;
  problem.temperature_unit = "C";
  problem.time = Time{0.5 * between(1, dimensions == 2 ? 27 : 9), 0.5, "", Scheme::explicit_steps};
  if (!grid.periodic[0]) problem.sides[between(0, 1)] = random_boundary(grid);
  for (int n = between(1, 4); n > 0; --n) {
    // Each ends earlier along x than the last, so none is hidden.
    Material& material = problem.materials.emplace_back();
    material.region.test = [end = n * grid.cells[0] / 5, width = between(1, 30)](const Cell& cell) {
      return cell[0] < end && (cell[1] + cell[2]) / width % 2 == 0;
    };
    if (one_in(4)) {
      material.boundary = random_boundary(grid);
      continue;
    }
    material.conductivity = {0.02 * between(0, 5), 0.02 * between(0, 5), 0.02 * between(0, 5)};
    if (one_in(6)) material.conductivity_field = formula_value("0.06 + 0.04 * sin(x)", grid);
    if (!material.conductivity_field && one_in(5)) {
      material.conductivity_table = {{1.1, 0.02}, {1.2, 0.1}, {2.5, 0.05}};
      material.conductivity.fill(0.1);
    }
    material.capacity = between(2, 4);
    if (one_in(2)) material.source = random_value(grid, 0.02);
  }
  return problem;
}

TEST(SameBits, ManyMaterials) {
  EXPECT_TRUE(rc::check([] { require_same_bits(random_mixed_case(one_in(4) ? 1 : 3)); }));
}

// Blocks, whose rows and planes are mostly like the last, and grains, whose never are.
TEST(SameBits, BlocksAndGrainsBetweenOpenWalls) {
  for (const int width : {1, 2, 3, 4, 11}) {
    DiffusionCase problem = rough_box(3, 1, 7 + width);
    problem.grid.cells = {263, 70, 23};
    problem.grid.size = {263, 70, 23};
    add_sides(problem);
    problem.grid.periodic[2] = false;
    problem.sides[1] = problem.sides[4] = problem.sides[2];
    problem.sides[5] = BoundaryCondition::dirichlet(formula_value("1 + sin(t)", problem.grid));
    add_materials(problem, 5, width);
    if (width > 2) problem.materials[1].source = formula_value("0.01 * cos(t)", problem.grid);
    EXPECT_TRUE(gives_same_bits(problem, width == 3));
  }
}

TEST(SameBits, ManyMaterialsAndManyStepsPerPass) {
  EXPECT_TRUE(rc::check([] { require_same_bits(random_mixed_case(2)); }));
}

// Lone cells of a good conductor are stable only because their neighbours conduct badly.
TEST(SameBits, AtAContrastThatWouldOverflow) {
  DiffusionCase problem = rough_box(2, 126, 24);
  Material& grains = problem.materials.emplace_back();
  grains.region = {std::nullopt, [](const Cell& cell) { return (cell[0] + cell[1]) % 2 == 0; }};
  grains.conductivity.fill(1e30);
  EXPECT_TRUE(gives_same_bits(problem, true));
}

// Neighbours differ by little, but rows far apart differ by more than single precision can hold.
TEST(SameBits, NearTheHighestValues) {
  DiffusionCase problem = rough_box(2, 60, 2);
  problem.materials[0].source = formula_value("1 + t", problem.grid);
  problem.initial = formula_value("2.5e37 * max(y - 51, -11)", problem.grid);
  EXPECT_TRUE(gives_same_bits(problem, true));
}

TEST(SameBits, OnOneRankThinnerThanAPass) {
  for (const Cell cells : {Cell{1, 1, 1}, {2, 50, 1}, {50, 1, 1}, {3, 3, 3}, {40, 2, 1}}) {
    for (const bool is_periodic : {false, true}) {
      DiffusionCase problem = rough_box(cells[2] > 1 ? 3 : 2, 1, 37);
      problem.grid.cells = cells;
      problem.grid.size = {1.0 * cells[0], 1.0 * cells[1], 1.0 * cells[2]};
      problem.grid.periodic = {is_periodic, is_periodic, false};
      if (!is_periodic) add_sides(problem);
      EXPECT_TRUE(gives_same_bits(problem));
    }
  }
}

}  // namespace
}  // namespace nijimi::diffusion
