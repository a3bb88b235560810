// What a run reports of its materials and surfaces. These also run on several ranks.

#include <numbers>

#include "solved.hpp"

namespace nijimi::diffusion {
namespace {

// u = x + 2 y throughout.
const std::string tilted = R"(
  grid = { cells = [20, 10], size = [1, 1] }
  material = [{ conductivity = 3 },
    { name = "block", conductivity = 3, box = { min = [0.2, 0.3], max = [0.7, 0.5] } }]
  output = { file = "tilted.h5", fields = ["flux", "material"] }
  [boundary]
  x_min.value = "2 * y"
  x_max.value = "1 + 2 * y"
  y_min.flux = -6
  y_max.flux = 6)";

TEST(Readings, AMaterialsExtremesAreAtItsCorners) {
  const Solved solved(tilted);
  const std::map<std::string, double> exact{
      {"MIN.block", 0.8},   {"MIN_AT.block.x", 0.2}, {"MIN_AT.block.y", 0.3},
      {"MAX.block", 1.7},   {"MAX_AT.block.x", 0.7}, {"MAX_AT.block.y", 0.5},
      {"MEAN.block", 1.25}, {"SIZE.block", 0.1},     {"SURFACE_MAX_AT.y_min.y", 0}};
  for (const auto& [key, value] : exact) EXPECT_NEAR(solved.readings.at(key), value, 1e-8) << key;
  EXPECT_NEAR(solved.readings.at("SURFACE_MAX.y_min"), 1, 1e-8);
  EXPECT_NEAR(solved.readings.at("SURFACE_MIN.y_max"), 2, 1e-8);
}

TEST(Readings, ExtremesKeepToTheirOwnSideOfACurvedContact) {
  const Solved solved(R"(
    grid = { cells = [70, 70], size = [7, 7], origin = [-3.4, -3.6] }
    material = [{ held = 0 }, { name = "sleeve", conductivity = 10, ball = { centre = [0, 0], radius = 3 } },
      { name = "rod", conductivity = 1, power = 1, ball = { centre = [0, 0], radius = 1 } }]
    contact = [{ between = ["rod", "sleeve"], resistance = 1 }])");
  const double outer = std::log(3) / 10 / (2 * std::numbers::pi);
  EXPECT_NEAR(solved.readings.at("MAX.sleeve"), outer, 1e-3);
  EXPECT_NEAR(solved.readings.at("MIN.rod"), outer + 1 / (2 * std::numbers::pi), 2e-3);
}

TEST(Readings, ABodyThatOnlyCoolsPeaksAtItsStart) {
  const Solved solved(R"(
    grid = { cells = [11, 11], size = [5, 5] }
    material = [{ ambient = 20, convection = 0.5 },
      { name = "bar", conductivity = 1, ball = { centre = [2.5, 2.4], radius = 2 } }]
    probe = [{ name = "skin", at = [2.5, 0.4] }]
    initial.value = 800
    time.end = 0.5)");
  EXPECT_EQ(solved.readings.at("MAX_PEAK.bar"), 800);
  EXPECT_EQ(solved.readings.at("PEAK.skin"), 800);
}

TEST(Readings, MaxTakesInACoatingThatIsThinnerThanACell) {
  const Solved solved(R"(
    grid = { cells = [12], size = [1] }
    material = [{ conductivity = 1 }, { conductivity = 1e-3, where = "x > 0.999" }]
    boundary = { x_min.value = 0, x_max.flux = 1 })");
  EXPECT_NEAR(solved.summary.max, 1.999, 1e-5);
}

// A wave of period 2π reaches √2 deep, and its flow leads the surface's value by π / 4.
TEST(Readings, TheFlowFromAHeldValueThatVariesIsThatOfTheInstant) {
  for (const char* scheme : {"time.scheme=explicit", "time.scheme=implicit"}) {
    const Solved solved(R"toml(
      grid = { cells = [100], size = [10] }
      material = [{ conductivity = 1 }]
      initial.value = "exp(-x / sqrt(2)) * sin(-x / sqrt(2))"
      boundary.x_min.value = "sin(t)"
      time.end = 6.283185307)toml",
                        {scheme});
    EXPECT_NEAR(solved.flow("x_min"), std::sqrt(0.5), 5e-3) << scheme;
  }
}

TEST(Readings, ResultsHoldTheFluxAndTheMaterial) {
  const Solved solved(tilted);
  for (const double flux : solved.fields.at("flux_x")) EXPECT_NEAR(flux, -3, 1e-7);
  for (const double flux : solved.fields.at("flux_y")) EXPECT_NEAR(flux, -6, 1e-7);
  EXPECT_EQ(std::ranges::count(solved.fields.at("material"), 1), 10 * 2);
}

// Under a unit flux, a half-space's surface rises as 2 √(t / π). The peak is between outputs.
TEST(Readings, PeaksAndTotalsCoverTheWholeRun) {
  for (const char* scheme : {"time.scheme=explicit", "time.scheme=implicit"}) {
    const Solved solved(R"(
      grid = { cells = [300], size = [6] }
      material = [{ name = "wall", conductivity = 1 }]
      boundary.x_min.flux = "t < 0.25"
      probe = [{ name = "skin", at = [0] }]
      time.end = 1)",
                        {scheme});
    for (const char* key : {"PEAK.skin", "MAX_PEAK.wall"})
      EXPECT_NEAR(solved.readings.at(key), std::numbers::inv_sqrtpi, 1e-3) << scheme;
    EXPECT_NEAR(solved.readings.at("PEAK_TIME.skin"), 0.25, 1e-9);
    EXPECT_NEAR(solved.readings.at("TOTAL.x_min"), 0.25, 1e-9);
    EXPECT_EQ(solved.readings.at("TOTAL.x_max"), 0);
  }
}

TEST(Readings, EachSurfaceHasItsOwnTotalOnEverySchedule) {
  const std::string sides = R"(
    grid = { cells = [64, 48], size = [64, 48] }
    material = [{ conductivity = 1 }]
    boundary = { x_min.flux = 2, x_max.flux = -1, y_max.flux = 0.5 }
    time = { end = 30, step = 0.2 })";
  const std::string two = "material=[{conductivity=1},{conductivity=0.5,where='x > 20'}]";
  for (const auto& settings : {std::vector<std::string>{}, {two}}) {
    for (const bool is_tuned : {true, false}) {
      const Solved solved(sides, settings, {is_tuned});
      EXPECT_NEAR(solved.readings.at("TOTAL.x_min"), 2 * 48 * 30, 1e-8) << solved.schedule;
      EXPECT_NEAR(solved.readings.at("TOTAL.x_max"), -48 * 30, 1e-8) << solved.schedule;
      EXPECT_NEAR(solved.readings.at("TOTAL.y_max"), 32 * 30, 1e-8) << solved.schedule;
    }
  }
}

}  // namespace
}  // namespace nijimi::diffusion
