// Exact answers for the terms that the standard tests of scripts/verify_atmosphere.py leave out.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "solved.hpp"

namespace nijimi::atmosphere {
namespace {

const std::string one_column = R"(
model = "atmosphere"
grid = { cells = [1, 10], size = [1e5, 1000] }
air = { theta = 300, wind = [10] }
probe = [{ name = "low", at = [0, 0] }, { name = "middle", at = [0, 550] }]
)";

const std::string low_ridge = R"toml(
model = "atmosphere"
grid = { cells = [60, 50], size = [180e3, 25e3], origin = [-90e3, 0] }
terrain.elevation = "1 / (1 + (x / 10000)^2)"
air = { temperature = 250, wind = [20] }
boundary = { x_min = "open", x_max = "open", absorber.from = 15e3 }
time.end = 15000
)toml";

// The setting for levels that are each deeper than the last by a ratio.
std::string graded_levels(int count, double lid, double ratio) {
  std::vector<double> faces;
  for (int n = 0; n <= count; ++n)
    faces.push_back(lid * (std::pow(ratio, n) - 1) / (std::pow(ratio, count) - 1));
  return fmt::format("grid.z=[{}]", fmt::join(faces, ","));
}

TEST(Air, AnInertialOscillationTurnsToTheRight) {
  const double quarter = std::numbers::pi / 2 / 1e-3;
  const Solved run(one_column,
                   {"air.coriolis=1e-3", "initial.wind_change=[2]", "time.end=" + exact(quarter)});
  EXPECT_NEAR(run.probe("middle.u"), 10, 1e-4);
  EXPECT_NEAR(run.probe("middle.v"), -2, 1e-4);
}

// du/dt = −Cd u² / Δz
TEST(Air, RoughGroundSlowsTheLowestLevel) {
  const Solved run(one_column, {"boundary.ground={roughness=0.1}", "time={end=3000, step=10}"});
  const double drag = std::pow(0.4 / std::log(50.1 / 0.1), 2);
  EXPECT_NEAR(run.probe("low.u"), 1 / (0.1 + drag * 3000 / 100), 1e-4);
  EXPECT_NEAR(run.probe("middle.u"), 10, 1e-9);
}

TEST(Air, CouetteFlowLastsOverGroundThatDoesNotSlip) {
  const Solved run(one_column, {"air={theta=300, gravity=0, wind=['z / 100'], viscosity=5}",
                                "boundary.ground=no-slip", "time.end=3000"});
  EXPECT_NEAR(run.probe("low.u"), 0.5, 1e-4);
}

// A cosine between the ground and the lid decays, if it is mixed at all.
TEST(Air, TheBaseStateIsMixedOnlyIfAsked) {
  const auto middle = [](const std::string& mixing) {
    return Solved(one_column,
                  {"air={theta=300, gravity=0, wind=['cos(pi * z / 500)'], viscosity=5}",
                   "air.mixing=" + mixing, "time.end=1000"})
        .probe("middle.u");
  };
  const double start = std::cos(1.1 * std::numbers::pi);
  EXPECT_NEAR(middle("changes"), start, 1e-6);
  EXPECT_NEAR(middle("whole"), start * std::exp(-5000 * std::pow(std::numbers::pi / 500, 2)), 0.01);
}

// For u = a z², ν = ℓ² 2 a z, and du/dt = 8 ℓ² a² z. Lilly's stable air has no eddies.
TEST(Air, EddiesMixAsSmagorinskySays) {
  std::vector<std::string> settings{"air={theta=300, gravity=0, viscosity='smagorinsky'}",
                                    "initial.wind_change=['1e-5 * z^2']", "time.end=1"};
  const double start = 1e-5 * 550 * 550;
  const double gain = 8 * 18 * 18 * 1e-10 * 550;
  EXPECT_NEAR(Solved(one_column, settings).probe("middle.u"), start + gain, 1e-3 * gain);
  settings[0] = "air={theta='300 + z / 100', viscosity='smagorinsky'}";
  EXPECT_NEAR(Solved(one_column, settings).probe("middle.u"), start, 1e-12);
}

TEST(Air, HeatDiffusesAtItsOwnRate) {
  const Solved run(one_column,
                   {"grid.cells=[1,50]", "air={theta=300, gravity=0, viscosity=1, diffusivity=40}",
                    "initial.theta_change=0.01 * cos(pi * z / 1000)", "time.end=2000"});
  const double left = std::exp(-40 * 2000 * std::pow(std::numbers::pi / 1000, 2));
  EXPECT_NEAR(run.readings.at("MAX.theta_change"), 0.01 * left, 1e-5);
}

TEST(Air, StepsShortenAsTheWindRises) {
  const auto steps = [](int wind) {
    return Solved(one_column, {"grid={cells=[8,4], size=[8e3,1e3]}",
                               fmt::format("air.wind=[{}]", wind), "time.end=1000"})
        .clock.steps;
  };
  EXPECT_EQ(steps(0), static_cast<Count>(std::ceil(std::sqrt(1004. / 717 * 287 * 298.78) / 4.2)));
  EXPECT_NEAR(static_cast<double>(steps(200)), (200 - 0.12 * 343) / 0.28, 2);
}

TEST(Air, ABlowUpSaysWhenAndWhere) {
  const std::string message = refusal([] {
    Solved(one_column,
           {"grid={cells=[40,20], size=[4e3,4e3]}", "air={theta=300, gravity=0}", "time.end=60",
            "initial={wind_change=['x < 2000 ? 249 : -249'], theta_change='290 * (z < 900)'}"});
  });
  EXPECT_TRUE(mentions(message, "the air has blown up at t = "));
  EXPECT_TRUE(mentions(message, " s, at x = "));
  EXPECT_TRUE(mentions(message, ", z = "));
}

TEST(OpenAir, AJetStreamRaisesNoSound) {
  for (const char* wind : {"air.wind=[60]", "air.wind=[120]"}) {
    const Solved run(low_ridge,
                     {wind, "terrain={}", "boundary={}", "grid={cells=[32,10], size=[16e3,5e3]}",
                      "initial.pressure_change=sin(x * z)", "time.end=3000"});
    EXPECT_LT(run.readings.at("MAX.pressure_change"), 1);
  }
}

TEST(OpenAir, StillAirStaysStillOverJaggedGroundOnThinLevels) {
  const Solved run(low_ridge, {"grid={cells=[16,20], size=[16e3,8e3]}", graded_levels(20, 8e3, 1.2),
                               "terrain.elevation=500 + 500 * sin(x / 480)", "air.wind=[0]",
                               "boundary.absorber.from=5e3",
                               "initial.theta_change=0.01 * sin(x * z)", "time.end=10000"});
  // The noise alone has the energy for g θ′ / (θ N) = 0.02 m/s.
  EXPECT_LT(run.readings.at("MAX.u"), 0.1);
}

// Linear theory gives 0.426 N/m.
TEST(OpenAir, ARidgeHasItsDragOnGradedLevelsAndInSinglePrecision) {
  const Solved graded(low_ridge, {graded_levels(50, 25e3, 1.04)});
  EXPECT_NEAR(graded.readings.at("DRAG.x"), 0.426, 0.03);
  EXPECT_NEAR(Solved(low_ridge, {}, {.is_single = true}).readings.at("DRAG.x"), 0.426, 0.03);
}

// Linear waves over these hills have |u′| = N h = 1 m/s at the ground, and 5.5 m/s at the lid.
TEST(OpenAir, TheWindDoesNotDriftWhereASideCutsASlope) {
  const Solved run(low_ridge, {"terrain.elevation=50 + 50 * sin(x / 7000)", "grid.cells=[45,30]",
                               "time.end=1e5"});
  EXPECT_NEAR(run.readings.at("MIN.u"), 20, 2 * 5.5);
  EXPECT_NEAR(run.readings.at("MAX.u"), 20, 2 * 5.5);
}

TEST(OpenAir, WavesLeaveWhereWallsKeepThem) {
  const auto left = [](const std::string& side) {
    const Solved run(low_ridge,
                     {"terrain={}", "grid={cells=[50,10], size=[1e5,1e4], origin=[-5e4,0]}",
                      "air={theta='300 * exp(1e-4 * z / 9.81)'}", "time.end=3000",
                      "initial.theta_change=sin(pi * z / 1e4) * exp(-(x / 15e3)^2) / 100",
                      fmt::format("boundary={{x_min='{0}', x_max='{0}'}}", side)});
    return std::max(run.readings.at("MAX.theta_change"), -run.readings.at("MIN.theta_change"));
  };
  EXPECT_GT(left("wall"), 0.005);  // each half of the pulse
  EXPECT_LT(left("open"), 0.001);
}

}  // namespace
}  // namespace nijimi::atmosphere
