#include "solved.hpp"

namespace nijimi::diffusion {
namespace {

const std::string decay = R"(
  grid = { cells = [40, 30], size = [1, 1] }
  material = [{ conductivity = 1 }]
  initial.value = "cos(pi * x) + 2"
  time = { end = 0.2, scheme = "implicit" })";
// The exact course of that mode on the grid, so that only the error in time is left.
const std::string discrete_mode = "2 + cos(pi * x) * exp(-t * (80 * sin(pi / 80))^2)";

TEST(Implicit, IsSecondOrderInTime) {
  const double coarse = Solved(decay, {"time.step=0.02"}).error_from(discrete_mode);
  const double fine = Solved(decay, {"time.step=0.01"}).error_from(discrete_mode);
  EXPECT_NEAR(std::log2(coarse / fine), 2, 0.05);
}

TEST(Implicit, OneHugeStepLandsOnTheSteadyState) {
  const Solved solved(decay, {"time.end=1e9", "time.step=1e9", "initial.value=4 * (x < 0.5)"});
  EXPECT_LT(solved.error_from("2"), 1e-7);
}

TEST(Implicit, ChoosesFewStepsForAGoodAnswer) {
  const Solved solved(decay);
  EXPECT_LT(solved.error_from(discrete_mode), 1e-4);
  EXPECT_LT(solved.clock.steps, 60);
}

// Far from its bounds, a stage is solved less finely. Its heat must balance all the same.
TEST(Implicit, SolvesNoFinerThanAChosenStepNeeds) {
  const std::vector<std::string> cube{"grid.cells=[40,12,12]", "grid.size=[1,0.3,0.3]"};
  const Solved chosen(decay, cube);
  const Solved given(decay, {cube[0], cube[1], "time.step=" + exact(0.2 / chosen.clock.steps)});
  EXPECT_LT(chosen.error_from(discrete_mode), 1e-4);
  EXPECT_NEAR(chosen.summary.stored(), 2 * 0.09, 1e-11);
  EXPECT_LT(chosen.clock.iterations, given.clock.iterations);
}

TEST(Implicit, FollowsAFormulaThroughManyCycles) {
  // A lump with a time constant of 1, in air that swings about 0.
  const Solved solved(R"toml(
    grid = { cells = [3], size = [1] }
    material = [{ conductivity = 1e7 }]
    boundary.x_min = { convection = 1, ambient = "sin(t)" }
    time.end = 100)toml");
  EXPECT_EQ(solved.scheme, "implicit");
  EXPECT_LT(solved.error_from("(sin(t) - cos(t)) / 2"), 1e-3);
}

TEST(Implicit, StaysBalancedLongAfterEquilibrium) {
  const Solved solved(decay, {"time.end=1e8", "initial.value=300.5", "boundary.x_min={value=300.1}",
                              "output.every=1e7"});
  EXPECT_LT(solved.error_from("300.1"), 1e-9);
}

TEST(Implicit, AgreesWithExplicitOnANonlinearCase) {
  const std::string furnace = R"(
    temperature_unit = "C"
    grid = { cells = [12, 10], size = [0.1, 0.1] }
    material = [{ conductivity = { table = [[0, 50], [800, 25]] }, capacity = 3.6e6 }]
    initial.value = 20
    boundary.x_min = { emissivity = 0.8, convection = 20, ambient = 1000 }
    probe = [{ name = "face", at = [0, 0.05] }]
    time.end = 600)";
  const double expected = Solved(furnace, {"time.step=0.05"}).probe("face");
  EXPECT_NEAR(Solved(furnace, {"time.scheme=implicit"}).probe("face"), expected, 1e-3 * expected);
}

const std::string copper = R"(
  temperature_unit = "C"
  grid = { cells = [6], size = [0.01] }
  material = [{ conductivity = 400, capacity = 1 }]
  time.end = 100)";

// An insulated lump ends at the integral of its source.
TEST(Implicit, MissesNoPulseAndBeatsAgainstNoCycle) {
  const std::string pulse =
      "{series='" + temporary_file("peak.csv", "0,0\n40,0\n41,3\n42,0\n100,0\n") + "'}";
  const std::map<std::string, double> integrals{{"sin(2 * pi * t) > 0.5", 100.0 / 3},
                                                {"sin(2 * pi * t)^2", 50},
                                                {"t > 31.1 && t < 31.2", 0.1},
                                                {"t > 0", 100},
                                                {pulse, 3}};
  for (const auto& [source, integral] : integrals) {
    EXPECT_NEAR(Solved(copper, {"material.0.source=" + source}).summary.max, integral,
                0.005 * integral)
        << source;
    EXPECT_NEAR(Solved(copper, {"material.0.source=" + source, "time.step=10"}).summary.max,
                integral, 0.005 * integral)
        << source;
  }
}

TEST(Implicit, ALongStepDoesNotCoolBelowTheSurroundings) {
  for (const char* side : {"boundary.x_max={emissivity=0.8,ambient=20}",
                           "boundary.x_max={convection=80,ambient=20}"}) {
    const Solved solved(copper, {side, "material.0.capacity=3.4e6", "initial.value=1200",
                                 "time={end=3600,step=3600}"});
    EXPECT_GE(solved.summary.min, 20);
    EXPECT_EQ(solved.clock.steps, 1);
  }
}

TEST(Auto, TakesTheCheaperScheme) {
  EXPECT_EQ(Solved(decay, {"time.scheme=auto"}).scheme, "explicit");
  EXPECT_EQ(Solved(decay, {"time.scheme=auto", "time.end=1e4"}).scheme, "implicit");
  EXPECT_EQ(Solved(decay, {"time.scheme=auto", "time.step=0.1"}).scheme, "implicit");
}

}  // namespace
}  // namespace nijimi::diffusion
