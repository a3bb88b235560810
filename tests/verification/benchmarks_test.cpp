// Published benchmarks. docs/verification.md gives their sources.

#include "solved.hpp"

namespace nijimi {
namespace {

TEST(Nafems, T2Radiation) {
  EXPECT_NEAR(Solved::example("verification/nafems-t2").probe("end"), 927.0, 0.05);
  const Solved marched = Solved::example(
      "verification/nafems-t2", {"time.end=36000", "time.scheme=explicit", "grid.cells=[10]"});
  EXPECT_NEAR(marched.probe("end"), 927.0, 0.05);
}

TEST(Nafems, T3Transient) {
  for (const char* scheme : {"time.scheme=explicit", "time.scheme=implicit"}) {
    EXPECT_NEAR(Solved::example("verification/nafems-t3", {scheme}).probe("inside"), 36.60, 0.02);
  }
}

TEST(Nafems, T4Convection) { EXPECT_NEAR(Solved::example("plate").probe("edge"), 18.25, 0.01); }

TEST(Iso10211, Case2) {
  const Solved solved = Solved::example("verification/iso10211-2");
  EXPECT_NEAR(solved.flow("y_min"), 9.5, 0.1);
  const std::map<std::string, double> published{{"A", 7.1},  {"B", 0.8},  {"C", 7.9},
                                                {"D", 6.3},  {"E", 0.8},  {"F", 16.4},
                                                {"G", 16.3}, {"H", 16.8}, {"I", 18.3}};
  for (const auto& [name, value] : published) EXPECT_NEAR(solved.probe(name), value, 0.1) << name;
}

TEST(Iso10211, LargeCase4) {
  const Solved solved = Solved::example("verification/iso10211-4");
  EXPECT_NEAR(solved.flow("room"), 0.540, 0.005 * 0.540);
  EXPECT_NEAR(solved.probe("warmest"), 0.805, 0.005 * 0.805);
}

// u_t = D ∇·(u ∇u) with mass M has u = max(0, √(M / 4πDt) − r² / 8Dt). This runs a quarter of it
// from t = 1 to 12.
TEST(Barenblatt, AFrontMovesIntoZeroConductivity) {
  const Solved solved(R"toml(
    grid = { cells = [80, 80], size = [3.2, 3.2] }
    material = [{ conductivity = { table = [[0, 0], [0.12, 0.3036]] } }]
    initial.value = "max(0, sqrt(0.37 / (4 * pi * 2.53)) - (x^2 + y^2) / (8 * 2.53))"
    probe = [{ name = "centre", at = [0, 0] }]
    time = { end = 11, scheme = "explicit" })toml");
  EXPECT_NEAR(solved.probe("centre"), 0.0311419, 0.005 * 0.0311419);
  int wet = 0;
  while (solved.at({wet, 0, 0}) > 1e-4) ++wet;
  EXPECT_NEAR(wet * solved.grid.spacing(0), 2.750226, 0.02 * 2.750226);
}

}  // namespace
}  // namespace nijimi
