#include "nijimi/simulation.hpp"

#include <numbers>

#include "solved.hpp"

namespace nijimi {
namespace {

constexpr const char* insulated_sheet = R"(
  grid = { cells = [40, 3], size = [1, 2] }
  material = [{ conductivity = 1 }]
  time.end = 0.1)";

TEST(Simulation, AWrittenModeDecaysFromThen) {
  Simulation simulation = Simulation::from_text(insulated_sheet);
  EXPECT_EQ(simulation.shape("u"), (std::vector<std::int64_t>{3, 40}));
  const std::vector<double> x = simulation.centres("x");
  const auto mode = [&](int n) { return std::cos(std::numbers::pi * x[n % 40]); };
  simulation.advance(0.0321);
  std::vector<double> u = simulation.read("u");
  for (int n = 0; n < std::ssize(u); ++n) u[n] += 1 + mode(n);
  simulation.write("u", u);
  simulation.advance(0.05);

  u = simulation.read("u");
  for (int n = 0; n < std::ssize(u); ++n)
    EXPECT_NEAR(u[n], 1 + mode(n) * std::exp(-0.05 * std::numbers::pi * std::numbers::pi), 5e-4);
  EXPECT_EQ(simulation.readings().at("TIME"), 0.0321 + 0.05);
  EXPECT_NEAR(simulation.readings().at("MASS"), 2, 1e-12);
}

TEST(Simulation, RefusesWhatWillNotDo) {
  Simulation simulation(temporary_file("sheet.toml", insulated_sheet), {"time.end=2"});
  EXPECT_TRUE(mentions(refusal([&] { simulation.write("u", std::vector<double>(7)); }),
                       "u has 120 values, and 7 were given"));
  EXPECT_TRUE(mentions(refusal([&] { simulation.advance(3); }), "time.end is 2 s"));
  EXPECT_TRUE(mentions(refusal([&] { simulation.centres("z"); }), "no axis z"));
}

}  // namespace
}  // namespace nijimi
