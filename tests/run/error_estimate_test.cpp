#include "run/error_estimate.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace nijimi {
namespace {

std::vector<Trial> trials_of(const auto& value_at) {
  std::vector<Trial> trials;
  for (const double refinement : {1, 2, 3, 4, 6})
    trials.push_back({refinement, value_at(refinement)});
  return trials;
}

TEST(ErrorEstimate, CoversTheErrorAtAnyOrderWithoutExcess) {
  for (const double order : {0.6, 1.0, 4.0 / 3, 2.0}) {
    const auto trials = trials_of([&](double r) { return 5 + std::pow(r, -order); });
    EXPECT_NEAR(error_of_finest(trials) / std::pow(6, -order), 1.5, 1e-3) << order;
    EXPECT_GT(error_of_coarsest(trials), 1);
    EXPECT_LT(error_of_coarsest(trials), 1.5);
  }
}

TEST(ErrorEstimate, TwoGridsThatAgreeByChanceAreNotTrusted) {
  const std::vector<Trial> trials{{1, 1.9}, {2, 1.1}, {3, 1.1}};
  EXPECT_GT(error_of_finest(trials), 0.1);
}

TEST(ErrorEstimate, ALogarithmHasNoBound) {
  EXPECT_TRUE(std::isinf(error_of_finest(trials_of([](double r) { return std::log(r); }))));
}

}  // namespace
}  // namespace nijimi
