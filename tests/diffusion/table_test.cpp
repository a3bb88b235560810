// Conductivity from a table. In a steady rod, the flow is the integral of it over u.

#include <fmt/format.h>

#include <random>

#include "solved.hpp"

namespace nijimi::diffusion {
namespace {

const std::string tabled_rod = R"(
  grid = { cells = [20], size = [1] }
  material = [{ conductivity = { table = [[0, 0], [1, 1]] } }]
  boundary = { x_min.value = 1, x_max.value = 0 })";

TEST(Table, ASteepOneGivesTheIntegralOfTheConductivity) {
  for (const double ratio : {1e2, 1e4, 1e-4}) {
    const std::string table =
        fmt::format("material.0.conductivity.table=[[0.49, 1], [0.51, {}]]", ratio);
    const double flow = (1 + ratio) / 2;
    EXPECT_NEAR(Solved(tabled_rod, {table}).flow("x_min"), flow, 1e-9 * flow);
    for (const char* step : {"time.scheme=implicit", "time.step=2e4"})
      EXPECT_NEAR(Solved(tabled_rod, {table, "time.end=1e5", step}).flow("x_max"), -flow,
                  1e-5 * flow);
  }
}

// With k = u up to the middle and 1 beyond, (1 − T²) / 2 = T there.
TEST(Table, MeetsAnotherMaterialAndAFluidExactly) {
  const double middle = std::sqrt(2) - 1;
  const Solved layers(tabled_rod, {"material=[{conductivity={table=[[0, 0], [1, 1]]}}, "
                                   "{conductivity=1, where='x > 0.5'}]",
                                   "probe=[{name='joint', at=[0.5]}]"});
  EXPECT_NEAR(layers.flow("x_min"), 2 * middle, 1e-9);
  EXPECT_NEAR(layers.probe("joint"), middle, 1e-9);
  const Solved cooled(
      tabled_rod, {"boundary.x_max={convection=1, ambient=0}", "probe=[{name='face', at=[1]}]"});
  EXPECT_NEAR(cooled.flow("x_min"), middle, 1e-9);
  EXPECT_NEAR(cooled.probe("face"), middle, 1e-9);
}

TEST(Table, AFrontComesInFromAFluidAndCrossesAnInterface) {
  for (const char* time :
       {"time={end=20}", "time={end=20, scheme='implicit'}", "time={end=20, step=2}"}) {
    const Solved solved(tabled_rod, {"material=[{conductivity={table=[[0, 0], [1, 1]]}}, "
                                     "{conductivity={table=[[0, 0], [1, 2]]}, where='x > 0.5'}]",
                                     "boundary={x_min={convection=10, ambient=1}}", time});
    EXPECT_NEAR(solved.summary.min, 1, 1e-4) << time;
  }
}

// Tables that rise, fall and peak, side by side. The answer is unique, so a balanced one is right.
TEST(Table, AnyMixtureConvergesWithinItsSurroundings) {
  std::mt19937 random(1);
  const auto part = [&] { return static_cast<double>(random()) / 0x1p32; };
  const auto table = [&] {
    const double at = 0.1 + 0.7 * part();
    const double width = std::pow(10, -1 - 2 * part());
    const auto k = [&] { return part() < 0.5 ? 1 : 1e4; };
    return fmt::format("{{table=[[{}, {}], [{}, {}], [{}, {}]]}}", at, k(), at + width, k(),
                       at + 2 * width, k());
  };
  for (int n = 0; n < 6; ++n) {
    const std::string materials = fmt::format(
        "material=[{{conductivity={}}}, {{conductivity={}, where='y > 0.6'}}, "
        "{{conductivity={}, where='sin(9 * x) * sin(9 * y) > 0.3'}}]",
        table(), table(), n % 2 == 0 ? table() : "100");
    const Solved solved(tabled_rod, {"grid={cells=[16, 12], size=[1, 1]}", materials,
                                     "boundary.x_max={convection=300, ambient=0}"});
    EXPECT_GT(std::ranges::min(solved.field), 0) << materials;
    EXPECT_LT(std::ranges::max(solved.field), 1) << materials;
    EXPECT_NEAR(solved.flow("x_min"), -solved.flow("x_max"), 1e-7 * solved.flow("x_min"));
  }
}

}  // namespace
}  // namespace nijimi::diffusion
