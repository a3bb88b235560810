#include "solved.hpp"

namespace nijimi::diffusion {
namespace {

const std::string heated = R"(
  grid = { cells = [4], size = [40] }
  material = [{ conductivity = 1, source = 1 }]
  time = { end = 1, scheme = "explicit" })";

TEST(Explicit, LandsExactlyOnTheEnd) {
  EXPECT_NEAR(Solved(heated, {"time.step=0.3"}).summary.max, 1, 1e-15);
  const Solved tenths(heated, {"time.step=0.1"});
  EXPECT_EQ(tenths.clock.steps, 10);
  EXPECT_EQ(tenths.clock.time, 1);
  EXPECT_EQ(Solved(heated, {"time.step=0.1", "time.end=0.9", "output.every=0.3"}).clock.steps, 9);
}

// One mode along each axis, which a step multiplies by 1 − Σ 4 α sin²(π / 2n), on a rising level.
TEST(Explicit, OneMaterialTakesAConstantSourceAndAnyRatioOfConductivities) {
  const std::string block = R"toml(
    grid = { cells = [48, 16, 8], size = [48, 16, 8] }
    material = [{ conductivity = 1, capacity = 2, source = 0.5 }]
    initial.value = "cos(pi * x / 48) * cos(pi * y / 16) * cos(pi * z / 8)"
    time = { end = 10, step = 0.25, scheme = "explicit" })toml";
  for (const auto& [along_x, schedule] : {std::pair{1.0, "uniform-blocked"},
                                          {0.37, "uniform-blocked"},
                                          {3e-5, "uniform-blocked"},
                                          {1e-300, "mixed-blocked"}}) {
    const Solved solved(block, {"material.0.conductivity=[" + exact(along_x) + ", 1, 1]"});
    EXPECT_EQ(solved.schedule, schedule);
    EXPECT_LT(solved.error_from(
                  "2.5 + cos(pi * x / 48) * cos(pi * y / 16) * cos(pi * z / 8) * (1 - (" +
                  exact(along_x) + " * sin(pi / 96)^2 + sin(pi / 32)^2 + sin(pi / 16)^2) / 2)^40"),
              1e-13);
  }
}

TEST(Explicit, RefusesAnUnstableStepAndGivesTheLimit) {
  const std::vector<std::string> flat{"grid.cells=[10,10]", "grid.size=[10,1]", "time.step=0.01"};
  EXPECT_TRUE(
      mentions(refusal([&] { Solved(heated, flat); }), "largest stable explicit step, 0.004950"));
}

TEST(Explicit, TheDefaultStepMakesNoOvershoot) {
  const std::string checkerboard = R"(
    grid = { cells = [12, 12], size = [12, 6] }
    material = [{ conductivity = 1 }, { conductivity = 50, capacity = 0.1, where = "x > 7" }]
    initial.value = "sin(pi * x) * sin(2 * pi * y) > 0"
    boundary = { x_max = { value = 0 }, y_min = { convection = 1e4, ambient = 1 } })";
  for (const char* end : {"time.end=1e-4", "time.end=3e-4", "time.end=0.3"}) {
    const Solved solved(checkerboard, {end, "time.scheme=explicit"});
    EXPECT_GE(solved.summary.min, 0);
    EXPECT_LE(solved.summary.max, 1);
  }
}

TEST(Explicit, ASeriesJumpsAtARepeatedTime) {
  const std::string file =
      temporary_file("pulse.csv", "0,0\n0.25,0\n0.25,8\n0.35,8\n0.35,0\n1,0\n");
  for (const char* scheme : {"time.scheme=explicit", "time.scheme=implicit"}) {
    const Solved solved(heated,
                        {"material.0.source={series='" + file + "'}", "time.step=0.3", scheme});
    EXPECT_NEAR(solved.summary.max, 0.8, 1e-12);
  }
}

TEST(Explicit, TheDefaultStepSeesAShortPulseInASlowMaterial) {
  const std::string file = temporary_file("spike.csv", "0,0\n0.5,0\n0.5001,1e4\n0.5002,0\n1,0\n");
  EXPECT_NEAR(Solved(heated, {"material.0.source={series='" + file + "'}"}).summary.max, 1, 0.005);
}

TEST(Explicit, ZeroConductivityKeepsHeatIn) {
  const Solved solved(R"(
    grid = { cells = [9], size = [9] }
    material = [{ conductivity = 1 }, { conductivity = 0, box = { min = [4], max = [5] } }]
    boundary.x_min = { value = 7 }
    time.end = 500)");
  EXPECT_NEAR(solved.at({3, 0, 0}), 7, 1e-9);
  EXPECT_EQ(solved.at({5, 0, 0}), 0);
}

TEST(Explicit, RegionsActAsSidesDo) {
  const Solved sides(R"(
    grid = { cells = [10], size = [1] }
    material = [{ conductivity = 2 }]
    boundary = { x_min = { value = "5 * t" }, x_max = { convection = 3, ambient = -1 } }
    probe = [{ name = "end", at = [1] }]
    time = { end = 0.2, step = 0.001 })");
  const Solved regions(R"(
    grid = { cells = [14], size = [1.4], origin = [-0.2] }
    material = [{ conductivity = 2 }, { name = "hot", held = "5 * t", where = "x < 0" },
                { name = "air", convection = 3, ambient = -1, where = "x > 1" }]
    probe = [{ name = "end", at = [1] }, { name = "in_air", at = [1.1] }]
    time = { end = 0.2, step = 0.001 })");
  EXPECT_NEAR(regions.probe("end"), sides.probe("end"), 1e-13);
  EXPECT_NEAR(regions.flow("hot"), sides.flow("x_min"), 1e-12);
  EXPECT_NEAR(regions.flow("air"), sides.flow("x_max"), 1e-12);
  EXPECT_NEAR(regions.summary.stored(), sides.summary.stored(), 1e-13);
  EXPECT_NEAR(regions.summary.min, sides.summary.min, 1e-13);
  EXPECT_EQ(regions.probe("in_air"), -1);
  EXPECT_EQ(regions.at({0, 0, 0}), 1);
}

TEST(Explicit, TheUniformAndMixedPathsAgree) {
  const std::string block = R"(
    grid = { cells = [9, 8, 7], size = [1, 2, 3] }
    material = [{ conductivity = [1, 2, 3], capacity = 4 }]
    initial.value = "x + y * z"
    boundary = { x_min = { value = 2 }, x_max = { flux = 3 }, z = "periodic", y_max = { convection = 9, ambient = 1, flux = 2 } }
    time.end = 0.5)";
  const Solved uniform(block);
  const Solved mixed(block, {"material.0.source=0 * x"});
  for (std::size_t n = 0; n < uniform.field.size(); ++n)
    EXPECT_NEAR(uniform.field[n], mixed.field[n], 1e-13);
}

TEST(Explicit, OverflowStopsTheRunAndSaysWhere) {
  const auto overflow = [] {
    Solved(heated,
           {"material.0.source=1e308 * (x > 30)", "material.0.conductivity=0", "time.end=9"});
  };
  EXPECT_TRUE(mentions(refusal(overflow), "x = 35 is not finite at t = 9"));
}

}  // namespace
}  // namespace nijimi::diffusion
