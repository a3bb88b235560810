#include "run/error_estimate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

namespace nijimi {
namespace {

constexpr double safety = 1.5;

// At some order of convergence: the error at one trial, over the change between two.
double error_per_change(const Trial& at, const Trial& coarse, const Trial& fine, double order) {
  const auto error = [&](const Trial& trial) { return std::pow(trial.refinement, -order); };
  return error(at) / (error(coarse) - error(fine));
}

// That three trials show, from −2 to 2. If they turn back, it is taken as 1.25.
double order_of(std::span<const Trial> trials) {
  const auto& [a, b, c] = std::tie(trials[0], trials[1], trials[2]);
  const double ratio = (c.value - b.value) / (b.value - a.value);
  if (!(ratio > 0)) return 1.25;
  double low = -2.001;
  double high = 2;
  for (int round = 0; round < 30; ++round) {
    const double order = (low + high) / 2;
    (error_per_change(c, a, b, order) / error_per_change(c, b, c, order) > ratio ? low : high) =
        order;
  }
  return high;
}

bool diverges(std::span<const Trial> trials) {
  constexpr std::size_t evidence = 5;
  if (trials.size() < evidence) return false;
  for (std::size_t first = trials.size() - evidence; first + 3 <= trials.size(); ++first) {
    const double order = order_of(trials.subspan(first, 3));
    if (order > 0.15 || order < -1.2) return false;
  }
  return true;
}

}  // namespace

double error_of_finest(std::span<const Trial> trials) {
  const auto error_from = [&](std::span<const Trial> pair, double order) {
    return safety * std::abs(pair[1].value - pair[0].value) *
           error_per_change(trials.back(), pair[0], pair[1], order);
  };
  if (trials.size() == 2) return error_from(trials, 2);
  if (diverges(trials)) return INFINITY;
  // Three grids that are nearly alike show noise too, as an extreme moves from cell to cell.
  double order = std::max(order_of(trials.last(3)), 0.5);
  if (const std::size_t n = trials.size(); n > 3)
    order = std::max(order, order_of(std::array{trials[n - 4], trials[n - 3], trials[n - 1]}));
  // The last change may be small by chance. No error falls faster than at second order.
  return std::max(error_from(trials.last(2), order), error_from(trials.last(3), 2));
}

double error_of_coarsest(std::span<const Trial> trials) {
  const double change = std::abs(trials.back().value - trials.front().value);
  if (trials.size() > 2) return 1.1 * change + error_of_finest(trials);
  return 1.25 * change * error_per_change(trials[0], trials[0], trials[1], 1);
}

}  // namespace nijimi
