// The second-order scheme against exact solutions.

#include <fmt/format.h>

#include <numbers>

#include "flood/case.hpp"
#include "solved.hpp"

namespace nijimi::flood {
namespace {

// Each grid is compared with the means of the next one's cells.
double observed_order(const std::string& text, int dimensions, int cells, int order) {
  const auto solve = [&](int count) {
    return Solved(text, {fmt::format("grid.cells=[{},{}]", count, dimensions == 2 ? count : 1),
                         fmt::format("order={}", order)});
  };
  const auto difference = [&](const Solved& coarse, const Solved& fine) {
    std::vector<double> errors = coarse.field;
    visit_cells(fine.grid.box(), [&](const Cell& cell) {
      errors[coarse.grid.box().position({cell[0] / 2, cell[1] / 2, 0})] -=
          fine.at(cell) / (2 * dimensions);
    });
    double sum = 0;
    for (const double error : errors) sum += std::abs(error) * coarse.grid.cell_volume();
    return sum;
  };
  const Solved middle = solve(2 * cells);
  return std::log2(difference(solve(cells), middle) / difference(middle, solve(4 * cells)));
}

TEST(FloodOrder, ASmoothWaveOverAHillConvergesAtTheOrderAskedFor) {
  const std::string wave = R"toml(
    model = "flood"
    grid = { size = [20, 20], origin = [-10, -10] }
    terrain = { elevation = "0.4 * exp(-((x - 2)^2 + (y - 1)^2) / 9)", manning = 0 }
    initial.level = "1 + 0.05 * exp(-(x^2 + y^2) / 6)"
    time.end = 0.8)toml";
  EXPECT_NEAR(observed_order(wave, 1, 200, 1), 1, 0.1);
  EXPECT_NEAR(observed_order(wave, 1, 200, 2), 2, 0.1);
  EXPECT_NEAR(observed_order(wave, 2, 40, 2), 2, 0.2);
}

TEST(FloodOrder, StokersBore) {
  // The middle depth gives one speed both through the rarefaction and across the bore.
  const auto by_rarefaction = [](double h) { return 2 * (std::sqrt(9.81) - std::sqrt(9.81 * h)); };
  double middle = 0.4;
  for (int round = 0; round < 50; ++round) {
    const double by_bore = (middle - 0.1) * std::sqrt(9.81 * (middle + 0.1) / (0.2 * middle));
    middle += (by_rarefaction(middle) - by_bore) / 15;
  }
  const double bore_speed = middle * by_rarefaction(middle) / (middle - 0.1);
  const auto mean_error = [&](const char* order) {
    const Solved solved(R"toml(
      model = "flood"
      grid = { cells = [400], size = [100], origin = [-50] }
      terrain = { elevation = 0, manning = 0 }
      initial.depth = "x < 0 ? 1 : 0.1"
      probe = [{ name = "middle", at = [18] }]
      time.end = 10)toml",
                        {order});
    EXPECT_NEAR(solved.probe("middle"), middle, 0.003 * middle);
    EXPECT_NEAR(solved.readings.at("SPEED.middle"), by_rarefaction(middle),
                0.003 * by_rarefaction(middle));
    EXPECT_LT(solved.readings.at("PEAK.middle"), 1.005 * middle);
    double sum = 0;
    visit_cells(solved.grid.box(), [&](const Cell& cell) {
      const double speed = solved.grid.centre(cell)[0] / 10;
      const double fan = std::pow(std::max(2 * std::sqrt(9.81) - speed, 0.0), 2) / (9 * 9.81);
      sum += std::abs(solved.at(cell) - (speed > bore_speed ? 0.1 : std::clamp(fan, middle, 1.0)));
    });
    return sum / 400;
  };
  EXPECT_LT(mean_error("order=2"), 0.002);
  EXPECT_LT(mean_error("order=2"), mean_error("order=1") / 2);
}

// A tilted lake that circles in a bowl. Its centre of mass keeps to a radius of 0.5.
TEST(FloodOrder, LargeThackersBowlKeepsItsOrbitForThreePeriods) {
  const Solved solved(R"toml(
    model = "flood"
    grid = { cells = [100, 100], size = [4, 4], origin = [-2, -2] }
    terrain = { elevation = "0.1 * (x^2 + y^2 - 1)", manning = 0 }
    initial = { level = "0.05 * (2 * x - 0.5)", velocity = [0, "0.5 * sqrt(0.2 * 9.81)"] }
    time.end = 13.457104)toml");
  EXPECT_NEAR(solved.summary.stored(), 0.157080, 0.005 * 0.157080);
  Point centre{};
  visit_cells(solved.grid.box(), [&](const Cell& cell) {
    for (int axis = 0; axis < 2; ++axis)
      centre[axis] += solved.at(cell) * solved.grid.centre(cell)[axis] * solved.grid.cell_volume() /
                      solved.summary.stored();
  });
  EXPECT_NEAR(std::hypot(centre[0], centre[1]), 0.5, 0.05 * 0.5);
  EXPECT_NEAR(std::atan2(centre[1], centre[0]), 0, 0.02 * 2 * std::numbers::pi);
}

// Its flow is all but critical at both ends.
TEST(FloodOrder, MacDonaldsChannel) {
  const auto depth = [](double x) {
    return std::cbrt(4 / 9.81) * (1 + 0.5 * std::exp(-16 * std::pow(x / 1000 - 0.5, 2)));
  };
  const auto bed_slope = [&](double x) {
    const double h = depth(x);
    return (4 / (9.81 * h * h * h) - 1) * (depth(x + 0.01) - depth(x - 0.01)) / 0.02 -
           0.033 * 0.033 * 4 / std::pow(h, 10.0 / 3);
  };
  for (const int cells : {100, 200, 400}) {
    std::vector<double> bed(cells, -bed_slope(1000) * 500 / cells);
    for (int i = cells - 2; i >= 0; --i)
      bed[i] = bed[i + 1] - bed_slope((i + 1) * 1000.0 / cells) * 1000 / cells;
    auto problem =
        dynamic_cast<FloodCase&>(*parse_case(R"toml(
      model = "flood"
      grid.size = [1000]
      terrain = { elevation = 0, manning = 0.033 }
      initial = { depth = 0.75, velocity = [2.6] }
      boundary = { x_min.discharge = 2, x_max.level = 0.748324 }
      time.end = 1000)toml",
                                             "case.toml", {fmt::format("grid.cells=[{}]", cells)}));
    problem.elevation = Value::of_cell([&](const Cell& cell) { return bed[cell[0]]; });
    const Solved solved(problem);
    visit_cells(solved.grid.box(), [&](const Cell& cell) {
      EXPECT_NEAR(solved.at(cell) / depth(solved.grid.centre(cell)[0]), 1, 0.005) << cells;
    });
  }
}

// Its banks are staircases, which hold the water back. This keeps that from growing.
TEST(FloodSteps, LargeADiagonalChannelRunsSomewhatDeep) {
  const double depth =
      Solved::example("verification/diagonal-channel", {"time.end=2500"}).probe("middle");
  EXPECT_GT(depth, 0.969);
  EXPECT_LT(depth, 1.2 * 0.969);
}

// Critical flow on the crest needs a head of 0.50 m, and a square-edged weir's law 0.56 m.
TEST(FloodSteps, AnEmbankmentIsAWeirOnAnyGrid) {
  for (const char* order : {"order=1", "order=2"}) {
    for (const int cells : {10, 20, 100}) {
      const Solved solved(R"toml(
        model = "flood"
        grid.size = [100]
        terrain = { elevation = "x < 50 ? 0 : (x < 60 ? 2 : -(x - 50) / 20)", manning = 0.001 }
        initial = { level = "x < 50 ? 2.53 : -9", velocity = [0.24] }
        boundary = { x_min.discharge = 0.603, x_max = "open" }
        probe = [{ name = "upstream", at = [25] }]
        time.end = 500)toml",
                          {order, fmt::format("grid.cells=[{}]", cells)});
      EXPECT_NEAR(solved.readings.at("LEVEL.upstream"), 2.53, 0.03) << order << ", " << cells;
    }
  }
}

// Its lip is a bank, along which the slope on its other side would go on.
TEST(FloodSteps, APitBetweenBuildingsStaysCalm) {
  for (const char* order : {"order=1", "order=2"}) {
    const Solved solved(R"toml(
      model = "flood"
      grid = { cells = [9, 9], size = [18, 18] }
      terrain = { elevation = "16 * (y - x > 1) + y / 50 - 0.1 * (abs(x - 9) + abs(y - 9) < 1)", manning = 0.02 }
      rain.mm_per_hour = 150
      boundary.rim = "open"
      time.end = 200)toml",
                        {order});
    EXPECT_LT(std::ranges::max(solved.fields.at("max_speed")), 0.5);
  }
}

// Friction holds the film back at each change of slope, so it does not fall there as from a brink.
TEST(FloodSteps, RainStaysOnRoughUnevenGround) {
  const auto stored = [](const char* cells) {
    return Solved(R"toml(
      model = "flood"
      grid.size = [200]
      terrain = { elevation = "-0.01 * x + 0.03 * sin(x / 4)", manning = 0.3 }
      rain.mm_per_hour = 30
      boundary.x_max.slope = 0.01
      time.end = 12000)toml",
                  {cells})
        .summary.stored();
  };
  // By Manning's law for the local slope, of which three cells to a bump see only the means.
  double expected = 0;
  for (int n = 0; n < 200; ++n)
    expected += std::pow(
        0.03 / 3600 * (n + 0.5) * 0.3 / std::sqrt(0.01 - 0.0075 * std::cos((n + 0.5) / 4)), 0.6);
  EXPECT_NEAR(stored("grid.cells=[25]"), expected, 0.15 * expected);
}

// The pond carries away a roof's 6 m of rain at 0.008 m/s at the most.
TEST(FloodSteps, RainOffARoofMakesNoJet) {
  for (const char* order : {"order=1", "order=2"}) {
    const Solved solved(R"toml(
      model = "flood"
      grid = { cells = [30], size = [60] }
      terrain = { elevation = "abs(x - 30) < 6 ? 10 : 0", manning = 0.02 }
      initial.level = 0.02
      rain.mm_per_hour = 100
      time.end = 600)toml",
                        {order});
    EXPECT_LT(std::ranges::max(solved.fields.at("max_speed")), 0.02);
    EXPECT_NEAR(solved.field[11], solved.field[0], 2e-4);
  }
}

}  // namespace
}  // namespace nijimi::flood
