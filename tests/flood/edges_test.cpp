// Where water leaves or enters a clipped terrain.

#include <fmt/format.h>

#include "solved.hpp"

namespace nijimi::flood {
namespace {

// A strip of data 40 m wide, which ends inside the grid and carries 1 m2/s down a slope of 0.001.
const std::string strip = R"toml(
  model = "flood"
  grid = { cells = [34, 8], size = [340, 80], origin = [-20, -20] }
  terrain = { elevation = "-x / 1000 + 0 * sqrt(x * (300 - x)) * sqrt(y * (40 - y))", manning = 0.03 }
  initial = { depth = 0.9, velocity = [1, 0] }
  edge = [{ name = "in", line = [[0, 0], [0, 40]], discharge = 40 },
          { name = "out", line = [[300, 0], [300, 40]] }]
  transect = [{ name = "askew", line = [[200, 50], [120, -9]] }]
  probe = [{ name = "last", at = [295, 15] }]
  time.end = 2500)toml";
const double strip_normal_depth = std::pow(0.03 / std::sqrt(0.001), 0.6);

TEST(FloodEdges, AnOutletHoldsItsLaw) {
  const std::map<std::string, double> depths{
      {"edge.out.kind=open", strip_normal_depth},
      {"edge.out.slope=0.001", strip_normal_depth},
      {"edge.out.slope=0.0005", std::pow(0.03 / std::sqrt(0.0005), 0.6)},
      {"edge.out.level=1.2", 1.5},
      {"edge.out.rating=[[-0.3,0],[0.7,20],[1.7,60]]", 1.5}};
  for (const auto& [law, depth] : depths) {
    const Solved solved(strip, {law});
    EXPECT_NEAR(solved.probe("last"), depth, 0.005 * depth) << law;
    EXPECT_NEAR(solved.readings.at("DISCHARGE.in"), 40, 1e-9) << law;
    EXPECT_NEAR(solved.readings.at("DISCHARGE.out"), 40, 0.1) << law;
    EXPECT_NEAR(solved.readings.at("DISCHARGE.askew"), -40, 0.1) << law;
  }
}

TEST(FloodEdges, ALineTakesItsStretchFromTheRim) {
  const Solved solved(
      strip, {"boundary.rim=open", "time.end=1e-3", "initial={level=1}",
              "edge=[{line=[[0,0],[300,0]],kind='wall'},{line=[[0,40],[300,40]],kind='wall'},"
              "{line=[[300,0],[300,40]],kind='wall'},{line=[[0,10],[0,40]],kind='wall'}]"});
  // What is left is Ritter's brink, 10 m long.
  const double expected = 10 * 8 * std::sqrt(9.81) / 27 * 1e-3;
  EXPECT_NEAR(solved.readings.at("VOLUME.outflow"), expected, 0.01 * expected);
}

TEST(FloodEdges, AnInflowKeepsToTheValleyFloor) {
  const Solved solved(strip, {"terrain.elevation=-x / 1000 + 5 * (abs(y - 20) > 20)", "initial={}",
                              "edge=[]", "boundary={x_min.discharge=40, x_max='open'}"});
  EXPECT_EQ(solved.fields.at("max_depth")[0], 0);
  EXPECT_NEAR(solved.at({0, 3, 0}), strip_normal_depth, 0.005);
}

TEST(FloodEdges, RainLeavesARoundHillByItsRim) {
  const Solved solved(R"toml(
    model = "flood"
    grid = { cells = [40, 40], size = [200, 200], origin = [-100, -100] }
    terrain = { elevation = "-sqrt(x^2 + y^2) / 50 + 0 * sqrt(6400 - x^2 - y^2)", manning = 0.03 }
    rain.mm_per_hour = 100
    boundary.rim = "open"
    time.end = 900)toml");
  // At the rim, Manning's film carries the rain of half a radius.
  const double film = std::pow(0.1 / 3600 * 40 * 0.03 / std::sqrt(0.02), 0.6);
  EXPECT_NEAR(solved.summary.max, film, 0.03 * film);
}

TEST(FloodEdges, LargeTheTiltedVCatchment) {
  const Solved solved = Solved::example("verification/v-catchment", {"time.end=5400"});
  EXPECT_NEAR(solved.readings.at("DISCHARGE.outlet"), 4.86, 0.005 * 4.86);
  const double normal = std::pow(4.86 / 20 * 0.15 / std::sqrt(0.02), 0.6);
  EXPECT_NEAR(solved.probe("mouth"), normal, 0.005 * normal);
}

// With planes that fall only towards the channel, each is a kinematic wave that feeds another.
TEST(FloodEdges, LargeTheVCatchmentRisesAsAKinematicWave) {
  const auto advance = [](std::vector<double>& depths, double length, double conveyance,
                          double supply) {
    double flow = 0;
    for (double& depth : depths) {
      const double arriving = std::exchange(flow, conveyance * std::pow(depth, 5.0 / 3));
      depth += supply + (arriving - flow) * static_cast<double>(depths.size()) / length;
    }
    return flow;
  };
  std::vector<double> plane(200), channel(200);
  double expected = 0;
  for (int second = 0; second < 2400; ++second) {
    const double from_plane = advance(plane, 800, std::sqrt(0.05) / 0.015, 3e-6);
    expected = 20 * advance(channel, 1000, std::sqrt(0.02) / 0.15, 3e-6 + from_plane / 10);
  }
  const Solved solved = Solved::example(
      "verification/v-catchment",
      {"time.end=2400", "terrain.elevation=abs(x) < 10 ? 0.02 * y : 21 + 0.05 * abs(x)"});
  EXPECT_NEAR(solved.readings.at("DISCHARGE.outlet"), expected, 0.01 * expected);
}

TEST(FloodEdges, BadInputIsNamed) {
  const auto expect = [](const std::string& setting, const std::string& words) {
    EXPECT_TRUE(mentions(refusal([&] { Solved(strip, {setting}); }), words));
  };
  expect("edge.out.line=[[150,15],[150,25]]", "nowhere within two cells of where the data ends");
  expect("edge.out.rating=[[1,5],[2,4]]", "discharges must not decrease");
  expect("edge.in.level=1", "cannot be given together with");
  expect("transect.askew.line=[[900,0],[900,9]]", "askew crosses no land or river");
  expect("transect.askew.name=out", "already in use");
  expect("order=3", "must be 1 or 2");
}

}  // namespace
}  // namespace nijimi::flood
