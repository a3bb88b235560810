#include "plot/isolines.hpp"

#include <gtest/gtest.h>

#include <numbers>

namespace nijimi::plot {
namespace {

TEST(Isolines, ACircleIsOneLoop) {
  const auto lines = find_isolines({{}, {40, 40, 1}}, 15.5,
                                   [](int i, int j) { return std::hypot(i - 20, j - 19); });
  ASSERT_EQ(lines.size(), 1U);
  EXPECT_EQ(lines[0].front(), lines[0].back());
  EXPECT_NEAR(length_of(lines[0]), 2 * std::numbers::pi * 15.5, 0.1);
  const Trace fewer = simplified(lines[0], 0.5);
  EXPECT_LT(fewer.size(), lines[0].size() / 4);
  for (const double part : {0.1, 0.37, 0.8}) {
    const Spot spot = spot_along(fewer, part);
    EXPECT_NEAR(std::hypot(spot.x - 20, spot.y - 19), 15.5, 0.52);
  }
}

TEST(Isolines, ALineIsWholeUpToAGap) {
  const auto lines =
      find_isolines({{}, {5, 11, 1}}, 1.25, [](int i, int j) { return j == 7 ? NAN : 1.0 * i; });
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_EQ(length_of(lines[0]) + length_of(lines[1]), 8);
  EXPECT_EQ(lines[0][0].x, 1.25);
}

// The hyperbola x y = level keeps to two opposite quadrants.
TEST(Isolines, ASaddleIsCutOnTheRightSide) {
  for (const double level : {-0.1, 0.1}) {
    const auto lines =
        find_isolines({{}, {2, 2, 1}}, level, [](int i, int j) { return (i - 0.5) * (j - 0.5); });
    ASSERT_EQ(lines.size(), 2U);
    for (const Trace& line : lines) EXPECT_NEAR(length_of(line), 0.3 * std::numbers::sqrt2, 1e-12);
  }
}

}  // namespace
}  // namespace nijimi::plot
