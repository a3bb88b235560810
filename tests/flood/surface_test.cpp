#include <fmt/format.h>

#include "flood/surface/shallow_water.hpp"
#include "solved.hpp"

namespace nijimi::flood {
namespace {

double largest_size(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

TEST(Flood, TheCubeRootIsRightToRoundOff) {
  for (int n = -3000; n < 3000; ++n) {
    const double x = std::pow(10, n / 100.0);
    EXPECT_NEAR(inverse_cube_root(x) * std::cbrt(x), 1, 1e-15) << x;
  }
}

TEST(Flood, ALakeStaysAtRest) {
  for (const char* level : {"initial.level=0.5", "initial.level=0.1", "order=1"}) {
    const Solved solved(R"toml(
      model = "flood"
      grid = { cells = [200, 9], size = [25, 2] }
      terrain = { elevation = "max(0, 0.2 - 0.05 * (x - 10)^2) * (1 + y / 9)", manning = 0 }
      initial.level = 0.15
      time.end = 20)toml",
                        {level});
    EXPECT_GT(solved.clock.steps, 300);
    EXPECT_LT(largest_size(solved.fields.at("velocity_x")), 1e-13);
    EXPECT_LT(largest_size(solved.fields.at("velocity_y")), 1e-13);
  }
}

TEST(Flood, RittersDamBreak) {
  const auto errors = [](int cells) {
    const Solved solved(R"toml(
      model = "flood"
      grid = { size = [40], origin = [-15] }
      terrain = { elevation = 0, manning = 0 }
      initial.depth = "x < 0"
      probe = [{ name = "dam", at = [0] }]
      time.end = 3)toml",
                        {fmt::format("grid.cells=[{}]", cells)});
    EXPECT_EQ(solved.summary.min, 0);
    const int beside = cells * 15 / 40;
    return std::array{
        std::abs(solved.probe("dam") / (4.0 / 9) - 1),
        std::abs(solved.field[beside] * solved.fields.at("velocity_x")[beside] / 0.92803 - 1)};
  };
  const auto fine = errors(4000);
  EXPECT_LT(fine[0], 0.005);
  EXPECT_LT(fine[1], 0.005);
  EXPECT_LT(fine[0], errors(1000)[0]);
}

const std::string hillside = R"toml(
  model = "flood"
  grid = { cells = [3, 100], size = [30, 1000] }
  terrain = { elevation = "-0.001 * y", manning = 0.03 }
  boundary = { y_min.discharge = 30, y_max = "open" }
  probe = [{ name = "middle", at = [15, 500] }]
  time.end = 12000)toml";

TEST(Flood, AWideChannelFillsToNormalDepth) {
  EXPECT_NEAR(Solved(hillside).probe("middle"), 0.968886, 0.005 * 0.968886);
}

// Manning's speed for 1 mm is 0.01 √slope / n.
TEST(Flood, AThinFilmFlowsAtManningsSpeed) {
  for (const double slope : {0.5, 0.01}) {
    const double speed = 0.01 * std::sqrt(slope) / 0.03;
    const Solved solved(
        hillside, {fmt::format("terrain.elevation=-{} * y", slope), "initial.depth=0.001",
                   fmt::format("boundary.y_min.discharge={}", 0.03 * speed), "time.end=3000"});
    EXPECT_NEAR(solved.fields.at("velocity_y")[3 * 70], speed, 0.005 * speed);
    EXPECT_NEAR(solved.readings.at("VOLUME.outflow"), 0.03 * speed * 3000,
                0.02 * 0.03 * speed * 3000);
    EXPECT_LT(solved.clock.steps, 600);
  }
}

const std::string tray = R"toml(
  model = "flood"
  grid = { cells = [12, 10], size = [120, 100] }
  terrain = { elevation = 0, manning = 0.03 }
  time.end = 3600)toml";

TEST(Flood, TheMapsSeeWhatHappensBetweenOutputs) {
  const std::string rain = temporary_file("shower.csv", "0,720\n90,0\n");
  const Solved solved(tray,
                      {"rain.mm_per_hour={series='" + rain + "'}", "infiltration.mm_per_hour=120",
                       "output.every=60", "time.end=180", "time.step=1"});
  EXPECT_NEAR(solved.fields.at("max_depth")[7], 0.015, 1e-15);
  EXPECT_NEAR(solved.summary.max, 0.012, 1e-15);
  EXPECT_NEAR(solved.fields.at("arrival_time")[7], 60.5, 0.5);
}

TEST(Flood, GroundThatSoaksFasterThanItRainsStaysDry) {
  for (const char* soak : {"infiltration.mm_per_hour=20", "infiltration.mm_per_hour=20 + x"}) {
    const Solved solved(tray, {"rain.mm_per_hour=10", soak});
    EXPECT_EQ(solved.summary.max, 0);
    EXPECT_NEAR(solved.readings.at("VOLUME.infiltration"), 0.01 * 12000, 1e-11);
  }
}

TEST(Flood, AnInflowGivesItsVolume) {
  for (const char* radius : {"0", "25"}) {
    const Solved solved(
        tray,
        {fmt::format("inflow=[{{at=[60,50],radius={},discharge=20}}]", radius), "time.end=2"});
    EXPECT_NEAR(solved.summary.stored(), 40, 1e-12);
  }
}

TEST(Flood, AHeldLevelFillsAndDrainsABasin) {
  EXPECT_NEAR(Solved(tray, {"boundary.x_max.level=1", "terrain.manning=0.3"}).summary.max, 1,
              0.005);
  EXPECT_NEAR(Solved(tray, {"boundary.x_min.level=1", "terrain.manning=0.3", "initial.level=2"})
                  .summary.min,
              1, 0.005);
}

// Cliffs, pits and sudden water: whatever the terrain, skipping dry tiles changes no bit.
TEST(Flood, RoughGroundKeepsEveryCubicMetre) {
  for (int seed = 1; seed <= 4; ++seed) {
    const std::string rough = fmt::format(R"toml(
      model = "flood"
      order = {2}
      grid = {{ cells = [100, 40], size = [100, 60] }}
      terrain = {{ elevation = "{0} * sin({0} * x * x + 7 * y * y) * (sin(x / 5) > 0) - x / 20", manning = {1} }}
      initial.depth = "6 * (abs(x - 22) < 5 && abs(y - 30) < 9)"
      inflow = [{{ at = [90, 10], discharge = "40 * (t > 1 && t < 2)" }}]
      infiltration.mm_per_hour = 500
      boundary = {{ x_min = "open", y_min = "open" }}
      time.end = 3)toml",
                                          seed, seed % 2 * 0.02, (seed + 1) / 2);
    const Method method{.is_single = seed == 2 || seed == 3};
    const Solved solved(rough, {}, method);
    EXPECT_GE(solved.summary.min, 0);
    EXPECT_LT(largest_size(solved.fields.at("max_speed")),
              2 * std::sqrt(2 * 9.81 * (6 + 2 * seed + 5)));
    const Solved everywhere(rough, {}, {.is_tuned = false, .is_single = method.is_single});
    EXPECT_EQ(solved.schedule + " " + everywhere.schedule, "wet-tiles general");
    EXPECT_EQ(solved.field, everywhere.field);
    EXPECT_EQ(solved.fields.at("hazard"), everywhere.fields.at("hazard"));
  }
}

TEST(Flood, AProbeKeepsItsPeakAndReadsNoLevelWhileDry) {
  const Solved solved(tray, {"probe=[{name='p',at=[55,55]}]", "terrain.elevation=7", "time.end=900",
                             "rain.mm_per_hour=720 * (t < 90)", "infiltration.mm_per_hour=120"});
  EXPECT_NEAR(solved.readings.at("PEAK.p"), 0.015, 1e-12);
  EXPECT_EQ(solved.readings.at("PEAK_TIME.p"), 90);
  EXPECT_NEAR(solved.fields.at("max_level")[7], 7.015, 1e-12);
  EXPECT_EQ(solved.probe("p"), 0);
  EXPECT_TRUE(std::isnan(solved.readings.at("LEVEL.p")));
}

// Ritter's wave is deepest last and fastest first. Depth times speed is greatest at the end:
// 4 (c − x / 2t)² (c + x / t) × 2 / (27 g).
TEST(Flood, HazardIsTheGreatestProductAndNotTheProductOfTheGreatest) {
  const Solved solved(tray, {"grid={cells=[400],size=[40],origin=[-15.05]}", "terrain.manning=0",
                             "initial.depth=x < -0.05", "time.end=3"});
  const double wave = std::sqrt(9.81);
  const double speed = 6.05 / 3;
  const double expected = 8 * std::pow(wave - speed / 2, 2) * (wave + speed) / (27 * 9.81);
  EXPECT_NEAR(solved.fields.at("hazard")[210], expected, 0.01 * expected);
}

// Under rain R, Green and Ampt's soil ponds once it has taken F = K S / (R − K). From then on,
// K t grows as F − S ln(F + S).
TEST(Flood, SoilFillsAsGreenAndAmptSay) {
  const double ponding = 10 * 33.0 / (50 - 10);
  double soaked = 30;
  for (int round = 0; round < 99; ++round)
    soaked = ponding + 10 * (1 - ponding / 50) + 33 * std::log((soaked + 33) / (ponding + 33));
  for (const char* order : {"order=1", "order=2"}) {
    const Solved solved(tray, {order, "rain.mm_per_hour=50",
                               "infiltration={mm_per_hour=10,suction=0.11,deficit=0.3}"});
    EXPECT_NEAR(solved.fields.at("infiltration")[7] * 1000, soaked, 0.002 * soaked);
    EXPECT_NEAR(solved.readings.at("VOLUME.infiltration") / 12, soaked, 0.002 * soaked);
  }
}

// A float near 3000 has steps of 0.24 mm, and the rain of one step is a hundredth of that.
TEST(Flood, SinglePrecisionIsNotHarmedByHeight) {
  for (const char* order : {"order=1", "order=2"}) {
    const std::vector<std::string> hills{
        order, "terrain.elevation=3000 + x / 300 + sin(x / 9) * cos(y / 7) / 9",
        "initial.level=3000.2", "rain.mm_per_hour=5", "time.end=900"};
    const Solved single(tray, hills, {.is_single = true});
    const Solved exact(tray, hills);
    EXPECT_LT(single.summary.balances[0].error, 1e-6);
    for (std::size_t n = 0; n < exact.field.size(); ++n)
      EXPECT_NEAR(single.field[n], exact.field[n], 1e-5);
  }
}

TEST(Flood, LargeSinglePrecisionKeepsItsBalanceOverManySteps) {
  for (const char* ground :
       {"terrain.elevation=0", "terrain.elevation=sin(x / 9) * cos(y / 7) / 9"}) {
    const Solved solved(tray, {ground, "initial.level=5", "rain.mm_per_hour=1", "time.end=25000"},
                        {.is_single = true});
    EXPECT_GT(solved.clock.steps, 35'000);
    EXPECT_LT(solved.summary.balances[0].error, 2e-6);
  }
}

TEST(Flood, BadInputIsNamed) {
  const auto expect = [](const std::string& setting, const std::string& words) {
    EXPECT_TRUE(mentions(refusal([&] {
                           Solved(tray, {setting, "terrain.elevation=sqrt(x - 20)"});
                         }),
                         words));
  };
  expect("inflow=[{name='creek',at=[130,5],discharge=1}]", "creek is outside the grid");
  expect("inflow=[{name='creek',at=[5,5],discharge=1}]", "creek is on a cell without data");
  expect("probe=[{name='mill',at=[5,5]}]", "mill is on a cell without data");
  expect("rain.mm_per_hour=-1", "must be 0 or more");
  expect("terrain.manning=0.05 - x / 1000", "is negative at x = 55");
  expect("boundary.x_min={discharge=1}", "no cell with data");
}

}  // namespace
}  // namespace nijimi::flood
