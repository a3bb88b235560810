#include "case/time_course.hpp"

#include "base/sum.hpp"

namespace nijimi {
namespace {

using Course = std::function<double(double)>;

// The first time with the new value, if the change between two times is a jump.
std::optional<double> find_jump(const Course& course, double before, double after) {
  const double height = std::abs(course(after) - course(before));
  for (int halvings = 0; halvings < 45; ++halvings) {
    const double middle = (before + after) / 2;
    const bool is_early =
        std::abs(course(middle) - course(before)) > std::abs(course(after) - course(middle));
    (is_early ? after : before) = middle;
    if (!(std::abs(course(after) - course(before)) > height / 2)) return std::nullopt;
  }
  return after;
}

// The times between which the course is within 2% of its range of a straight line. A jump is there
// twice.
std::vector<double> find_rows(const Course& course, double end, int samples) {
  // Unevenly spaced, so that no cycle can hide between them.
  const auto time_of = [&](int n) {
    return end * (n + (n % samples == 0 ? 0 : 0.25 * std::sin(n * 2.4))) / samples;
  };
  std::vector<double> values(samples + 1);
  Extremes range;
  for (int n = 0; n <= samples; ++n) {
    values[n] = course(time_of(n));
    if (std::isfinite(values[n])) range.add(values[n]);
  }
  const double tolerance = 0.02 * (range.max - range.min);
  if (!(tolerance > 1e-14 * std::abs(range.max))) return {};
  const auto change = [&](int n) {
    return n < 1 || n > samples ? 0 : std::abs(values[n] - values[n - 1]);
  };

  std::vector<double> rows;
  int start = 0;
  Extremes slopes;  // the lines from the start that are still close enough: from max up to min
  for (int n = 1; n <= samples; ++n) {
    const bool stands_out = change(n) > 2 * (change(n - 1) + change(n + 1)) + 1e-6 * tolerance;
    if (const auto jump =
            stands_out ? find_jump(course, time_of(n - 1), time_of(n)) : std::nullopt) {
      rows.insert(rows.end(), 2, *jump);
      start = n;
      slopes = {};
      continue;
    }
    const auto slope = [&](double lift) {
      return (values[n] + lift - values[start]) / (time_of(n) - time_of(start));
    };
    if (slope(0) < slopes.max || slope(0) > slopes.min) {
      start = n - 1;
      rows.push_back(time_of(start));
      slopes = {};
    }
    slopes.join({slope(tolerance), slope(-tolerance)});
  }
  return rows;
}

}  // namespace

void note_time_course(const Value& formula, double end, Case& problem) {
  const Grid& grid = problem.grid;
  const int places = formula.varies_in_space ? 3 : 1;
  for (int place = 1; place <= places; ++place) {
    Point point{};
    for (int axis = 0; axis < grid.dimensions; ++axis)
      point[axis] = grid.origin[axis] + grid.size[axis] * place / (places + 1);
    const Course course = [&](double time) { return formula.varying({}, point, time); };
    problem.add_rows(find_rows(course, end, formula.varies_in_space ? 20'000 : 250'000));
  }
}

}  // namespace nijimi
