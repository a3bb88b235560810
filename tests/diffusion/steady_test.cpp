#include <fmt/format.h>

#include "diffusion/bench/problems.hpp"
#include "solved.hpp"

namespace nijimi::diffusion {
namespace {

const std::string slab = R"(
  grid = { cells = [12], size = [1] }
  material = [{ conductivity = 1 }]
  boundary = { x_min = { value = 0 }, x_max = { value = 1 } }
  probe = [{ name = "middle", at = [0.5] }, { name = "end", at = [1] }])";

const std::string unit_square = R"(
  grid = { cells = [48, 48], size = [1, 1] }
  material = [{ conductivity = 1 }]
  [boundary]
  x_min = { value = "x * y" }
  x_max = { value = "x * y" }
  y_min = { value = "x * y" }
  y_max = { value = "x * y" })";

TEST(Steady, AProbeOnASideGivesTheSidesValue) {
  EXPECT_NEAR(Solved(slab, {"grid.cells=[10]", "boundary.x_max={flux=1}"}).probe("end"), 1, 1e-9);
}

TEST(Steady, ConductancesAreHarmonic) {
  for (const int cells : {6, 10, 1000}) {
    const Solved solved(slab, {fmt::format("grid.cells=[{}]", cells),
                               "material=[{conductivity=1},{conductivity=100,where='x>0.5'}]"});
    EXPECT_NEAR(solved.flow("x_max"), 200.0 / 101, 1e-8);
    EXPECT_NEAR(solved.probe("middle"), 100.0 / 101, 1e-9);
  }
}

TEST(Steady, ConductivityThatRisesWithU) {
  const Solved solved(slab, {"grid.cells=[200]", "material.0.conductivity={table=[[0,1],[1,2]]}"});
  EXPECT_NEAR(solved.probe("middle"), std::sqrt(2.5) - 1, 1e-5);
  EXPECT_NEAR(solved.flow("x_max"), 1.5, 1e-8);
}

// The flow is the integral of the conductivity over u.
TEST(Steady, SteepTablesConverge) {
  EXPECT_NEAR(Solved(slab, {"grid.cells=[200]", "material.0.conductivity={table=[[0,0],[1,1000]]}"})
                  .flow("x_max"),
              500, 1e-5);
  EXPECT_NEAR(
      Solved(slab, {"grid.cells=[400]", "material.0.conductivity={table=[[0,100],[0.5,1],[1,1]]}"})
          .flow("x_max"),
      25.75, 0.13);
}

TEST(Steady, RadiationAloneCanBalanceASource) {
  const Solved solved(slab, {"temperature_unit=K", "material.0={conductivity=1e6,source=100}",
                             "boundary={x_max={emissivity=0.5,ambient=0}}"});
  EXPECT_NEAR(solved.probe("end"), std::pow(100 / (0.5 * 5.670374419e-8), 0.25), 1e-5);
}

TEST(Steady, AClosedBoxKeepsItsHeat) {
  for (const char* sides : {"boundary={}", "boundary={x='periodic',y='periodic'}"}) {
    EXPECT_LT(Solved(unit_square, {sides, "initial.value=x < 0.5"}).error_from("0.5"), 1e-14);
    EXPECT_TRUE(mentions(refusal([&] {
                           Solved(unit_square, {sides, "material.0.source=1"});
                         }),
                         "no steady state"));
  }
}

TEST(Steady, APeriodicSourceWithNoNetHasAnAnswer) {
  const Solved solved(unit_square, {"grid.cells=[51,37]", "boundary={x='periodic',y='periodic'}",
                                    "initial.value=3", "material.0.source=4*pi^2*sin(2*pi*x)"});
  EXPECT_LT(solved.error_from("3 + sin(2*pi*x)"), 0.005);
}

TEST(Steady, IslandsKeepTheirOwnHeat) {
  const std::string moat = "{conductivity=0,ball={centre=[0.5,0.5],radius=0.3}}";
  const std::string halves =
      "{conductivity=5,capacity=3,box={min=[0.375,0.375],max=[0.5,0.625]}},"
      "{conductivity=1,box={min=[0.5,0.375],max=[0.625,0.625]}";
  const std::string materials = "material=[{conductivity=1}," + moat + "," + halves;
  const Solved solved(unit_square, {materials + "}]", "initial.value=8*(x<0.5)"});
  EXPECT_NEAR(solved.at({26, 24, 0}), 6, 1e-12);
  EXPECT_NEAR(solved.at({12, 24, 0}), 8, 1e-12);
  EXPECT_TRUE(mentions(refusal([&] { Solved(unit_square, {materials + ",source=1}]"}); }),
                       "includes x = 0.385"));
}

TEST(Steady, StretchedCellsAndPrimeSizesTakeTheUsualIterations) {
  const Count usual = Solved(unit_square).clock.iterations;
  for (const char* cells : {"[16,192]", "[1300,13]", "[97,101]"}) {
    const Solved solved(unit_square, {std::string("grid.cells=") + cells});
    EXPECT_LT(solved.error_from("x * y"), 1e-8) << cells;
    EXPECT_LE(solved.clock.iterations, usual * 3 / 2) << cells;
  }
}

TEST(Steady, UnitsDoNotMatter) {
  const auto flow = [](double size, double conductivity, double low, double high) {
    const Solved solved(
        unit_square,
        {fmt::format("grid.size=[{0},{0}]", size),
         fmt::format("material.0.conductivity={}", conductivity),
         fmt::format("boundary={{x_min={{value={}}},y_max={{value={}}}}}", low, high)});
    return solved.flow("y_max") / conductivity / (high - low);
  };
  const double plain = flow(1, 1, 0, 1);
  EXPECT_NEAR(flow(1e-6, 1e-25, 0, 1e-12), plain, 1e-8);
  EXPECT_NEAR(flow(1e7, 1e20, 0, 1e9), plain, 1e-8);
  EXPECT_NEAR(flow(1e-6, 150, 300, 300.001), plain, 1e-7);
}

TEST(Steady, LayersGiveTheSeriesAndParallelMeans) {
  const std::string cube = R"(
    grid = { cells = [20, 20, 20], size = [1, 1, 1] }
    material = [{ conductivity = 1 }, { conductivity = 1e6, where = "sin(10 * pi * y) > 0" }])";
  EXPECT_NEAR(Solved(cube, {"boundary={x_min={value=0},x_max={value=1}}"}).flow("x_max"), 500000.5,
              1e-2);
  EXPECT_NEAR(Solved(cube, {"boundary={y_min={value=0},y_max={value=1}}"}).flow("y_max"),
              2 / (1 + 1e-6), 1e-7);
}

Count iterations_to_1e8(const DiffusionCase& problem) {
  return Solved(problem, {true, false, 1e-8, 1}).clock.iterations;
}

TEST(Steady, IterationsAreFewAtAnyContrast) {
  EXPECT_LE(iterations_to_1e8(steady_box(2, 256)), 12);
  EXPECT_LE(iterations_to_1e8(steady_box(3, 48)), 12);
  EXPECT_LE(iterations_to_1e8(steady_balls(48, 1e6)), 50);
  EXPECT_LE(iterations_to_1e8(steady_balls(48, 1e-6)), 50);
}

// Each good conductor on the held side lies one cell from another that floats.
TEST(Steady, IslandsBesideHeldOnesCostNoIterations) {
  DiffusionCase problem = steady_box(2, 256);
  Material& islands = problem.materials.emplace_back();
  islands.conductivity.fill(1e6);
  islands.region = {std::nullopt, [](const Cell& cell) {
                      return cell[1] % 8 < 2 && cell[0] != 2 && cell[0] < 9 + cell[1] % 37;
                    }};
  EXPECT_LE(iterations_to_1e8(problem), 20);
}

// Surroundings at 100 K can bring at most σ × 100⁴ = 5.67 W/m².
TEST(Steady, RadiationCannotBringMoreThanTheSurroundingsEmit) {
  const auto draw = [](double flux) {
    return Solved(
        slab,
        {"temperature_unit=K",
         fmt::format("boundary={{x_min={{flux={}}},x_max={{emissivity=1,ambient=100}}}}", -flux)});
  };
  EXPECT_NEAR(draw(5.6).probe("end"), 100 * std::pow(1 - 5.6 / 5.670374419, 0.25), 1e-6);
  for (const double flux : {5.7, 1000.0})
    EXPECT_TRUE(mentions(refusal([&] { draw(flux); }),
                         "take more heat than radiation from the surroundings can bring"));
}

}  // namespace
}  // namespace nijimi::diffusion
