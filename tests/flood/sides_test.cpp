#include <fmt/format.h>

#include <numbers>

#include "solved.hpp"

namespace nijimi::flood {
namespace {

const std::string flume = R"toml(
  model = "flood"
  grid = { cells = [400], size = [100] }
  terrain = { elevation = 0, manning = 0 }
  initial = { depth = 0.5, velocity = [6] }
  time.end = 5)toml";

TEST(FloodSides, ABoreFromAWallMeetsTheJumpConditions) {
  // Mass and momentum across the bore give  u = (H − h) √(g (H + h) / (2 H h)).
  const auto arriving_speed = [](double high) {
    return (high - 0.5) * std::sqrt(9.81 * (high + 0.5) / high);
  };
  double height = 2;
  for (int round = 0; round < 50; ++round) height += (6 - arriving_speed(height)) / 4;
  const Solved solved(flume);
  EXPECT_NEAR(solved.field.back(), height, 0.002 * height);
  EXPECT_LT(std::ranges::max(solved.fields.at("max_depth")), 1.005 * height);
  const auto behind =
      std::ranges::count_if(solved.field, [&](double h) { return 2 * h > height + 0.5; });
  EXPECT_NEAR(0.25 * static_cast<double>(behind), 5 * 6 * 0.5 / (height - 0.5), 0.25);
}

TEST(FloodSides, EveryWallActsAsAMirror) {
  const std::vector<std::string> splash{
      "terrain.manning=0.02", "time.end=2",
      "initial={depth='1 + exp(-(abs(x) - 2)^2 - (y - 2)^2)', velocity=['-3 * sign(x)', 1]}"};
  const auto run = [&](const std::string& grid, const std::string& ground) {
    auto settings = splash;
    settings.insert(settings.end(), {"grid=" + grid, "terrain.elevation=" + ground});
    if (ground.ends_with("9"))
      settings.emplace_back("initial.depth=x < 0 ? 0 : 1 + exp(-(x - 2)^2 - (y - 2)^2)");
    return Solved(flume, settings);
  };
  const std::string whole = "{cells=[24, 10], size=[12, 5], origin=[-6, 0]}";
  const Solved mirrored = run(whole, "abs(x) / 20");
  const Solved side = run("{cells=[12, 10], size=[6, 5]}", "x / 20");
  const Solved without_data = run(whole, "sqrt(x)^2 / 20");
  const Solved building = run(whole, "x > 0 ? x / 20 : 9");
  visit_cells(side.grid.box(), [&](const Cell& cell) {
    const Cell same = shifted(cell, 0, 12);
    EXPECT_NEAR(side.at(cell), mirrored.at(same), 1e-11);
    EXPECT_NEAR(without_data.at(same), mirrored.at(same), 1e-11);
    EXPECT_NEAR(building.at(same), mirrored.at(same), 1e-11);
  });
}

TEST(FloodSides, AnOpenSideLetsWaterGoWhateverItsLastCell) {
  const auto depth_above_brink = [](double distance) {
    double depth = std::cbrt(1 / 9.81);
    for (; distance > 0; depth += 1e-5)
      distance -= 1e-5 * (1 - 1 / (9.81 * depth * depth * depth)) /
                  (0.03 * 0.03 / std::pow(depth, 10.0 / 3));
    return depth;
  };
  const double normal = std::pow(0.03 / std::sqrt(0.001), 0.6);
  for (const double lip : {0.0, 0.0099, 0.01, 0.011, 0.2}) {
    const Solved solved(R"toml(
      model = "flood"
      grid = { cells = [50], size = [500] }
      terrain.manning = 0.03
      boundary = { x_min.discharge = 1, x_max = "open" }
      time.end = 8000)toml",
                        {fmt::format("terrain.elevation=-x / 1000 + {} * (x > 490)", lip)});
    // At a brink, the last cell's centre is 5 m up the curve of gradually varied flow.
    const double expected = lip < 0.01 ? normal : depth_above_brink(5);
    EXPECT_NEAR(solved.field.back(), expected, (lip < 0.01 ? 0.01 : 0.03) * expected) << lip;
  }
}

TEST(FloodSides, RainAndInflowsLeaveAtNormalDepthHoweverGentleTheSlope) {
  for (const auto& [slope, water] :
       std::map<double, std::string>{{1e-3, "inflow=[{at=[495], discharge=0.01}]"},
                                     {1e-4, "rain.mm_per_hour=72"},
                                     {1e-5, "rain.mm_per_hour=72"}}) {
    const Solved solved(R"toml(
      model = "flood"
      grid = { cells = [50], size = [500] }
      terrain.manning = 0.03
      boundary.x_max = "open"
      time.end = 1e5)toml",
                        {fmt::format("terrain.elevation=-x * {}", slope), water});
    const double normal = std::pow(0.01 * 0.03 / std::sqrt(slope), 0.6);
    EXPECT_NEAR(solved.field.back(), normal, 0.04 * normal) << slope;
  }
}

// Ritter: still water 1 m deep pours over a brink at 8/27 √g for each metre.
TEST(FloodSides, LevelGroundEndsInAFreeFall) {
  const Solved solved(flume, {"initial={depth=1}", "boundary.x_min=open", "time.end=25"});
  const double expected = 25 * 8 * std::sqrt(9.81) / 27;
  EXPECT_NEAR(solved.readings.at("VOLUME.outflow"), expected, 0.015 * expected);
}

TEST(FloodSides, AnOpenSideNeedsCellsWithData) {
  EXPECT_TRUE(mentions(refusal([] {
                         Solved(flume, {"terrain.elevation=sqrt(x - 9)", "boundary.x_min=open"});
                       }),
                       "boundary.x_min: the side has no cell with data"));
}

// Nothing else moves, so nothing else would shorten the step.
TEST(FloodForcing, ACrestThatBarelyTopsDryGroundComesIn) {
  const auto inflow = [](const char* step) {
    return Solved(flume, {"grid.cells=[20]", "initial={}", "terrain.manning=0.03", "time.end=2000",
                          step, "boundary.x_min.level=-4.95 + 5 * sin(t / 300 + 0.3)"})
        .readings.at("VOLUME.inflow");
  };
  const double finely = inflow("time.step=0.5");
  EXPECT_GT(finely, 0.1);
  EXPECT_NEAR(inflow("time.step=2000"), finely, 0.05 * finely);
}

TEST(FloodForcing, EveryDropArrivesHoweverBriefOrLocal) {
  using std::numbers::pi;
  const std::map<std::string, double> volumes{
      {"rain.mm_per_hour=3600 * (x < 37) * (t > 1000 && t < 1000.5)", 3.7},
      {"rain.mm_per_hour=3600 * exp(-((x - 20 - t / 20)^2 + (y - 77)^2) / 0.25)", 0.75 * pi},
      {"rain.mm_per_hour=36 * (1 - ((x - 100)^2 + (y - 100)^2 < 2500)) * (t < 10)", 4 - pi / 4},
      {"inflow=[{at=[5, 5], discharge='100 * exp(-((t - 2000) / 0.01)^2)'}]", std::sqrt(pi)},
      {"boundary.x_max={discharge='1e3 * (t > 2500 && t < 2500.001)'}", 1}};
  for (const auto& [setting, volume] : volumes) {
    const Solved solved(R"toml(
      model = "flood"
      grid = { cells = [10, 10], size = [200, 200] }
      terrain = { elevation = "x / 100", manning = 0.03 }
      time.end = 3000)toml",
                        {setting});
    EXPECT_NEAR(solved.summary.stored(), volume, 0.001 * volume) << setting;
  }
}

}  // namespace
}  // namespace nijimi::flood
