#include "case/value.hpp"

#include "base/error.hpp"
#include "case/series.hpp"
#include "formula/quadrature.hpp"

namespace nijimi {
namespace {

constexpr int most_pieces = 100'000'000;

}  // namespace

double Value::unchecked(const Cell& cell, const Point& point, double time) const {
  if (formula) return (*formula)({point[0], point[1], point[2], time});
  return series ? series->at(time) : by_cell ? by_cell(cell) : constant;
}

double Value::at(const Grid& grid, const Cell& cell, const Point& point, double time) const {
  const double value = unchecked(cell, point, time);
  if (std::isnan(value) && by_cell) refuse("is missing from its file", grid, point, time);
  if (!std::isfinite(value))
    refuse("is " + brief(std::isnan(value) ? NAN : value), grid, point, time);
  if (value < floor.least) refuse(floor.complaint, grid, point, time);
  if (value > ceiling.most) refuse(ceiling.complaint, grid, point, time);
  return value;
}

formula::Mean mean_in_time(const formula::Formula& formula, const Period& period) {
  const formula::Extent extent{{0, 0, 0, period.from}, {0, 0, 0, period.to}};
  return formula::Quadrature(formula.program(), extent).mean(most_pieces);
}

double Value::over_face(const Grid& grid, const Cell& cell, int side, double time) const {
  const Point centre = grid.face_centre(cell, side);
  if (!formula) return at(grid, cell, centre, time);
  const formula::Extent face = extent_of(grid, Box::around(cell), side, Period::at(time));
  const double mean = formula::Quadrature(formula->program(), face).mean(most_pieces / 100).value;
  if (!std::isfinite(mean)) answer_for(mean, grid, cell, centre, Period::at(time));
  return mean;
}

double Value::mean(const Grid& grid, const TimeAverage& when) const {
  if (!varies_in_time) return constant;
  double sum = 0;
  for (const auto& [period, weight] : when.parts) {
    const double part = series ? series->mean(period) : mean_in_time(*formula, period).value;
    if (!std::isfinite(part) || part < floor.least) answer_for(part, grid, {}, {}, period);
    sum += weight * std::max(part, floor.least);
  }
  return sum;
}

double Value::swing(const Grid& grid, int side, const Period& period) const {
  if (!varies_in_time) return 0;
  if (series) return series->variation(period).swing;
  return formula::variation_in_time(*formula, extent_of(grid, grid.box(), side, period), {}).swing;
}

void Value::answer_for(double mean, const Grid& grid, const Cell& cell, const Point& point,
                       const Period& period) const {
  if (!std::isinf(mean) || period.length() == 0) at(grid, cell, point, period.middle());
  if (!std::isfinite(mean)) {
    refuse("has a pole, or varies too finely for its integral to be found,", grid, point,
           period.middle());
  }
  if (!varies_in_space) refuse(floor.complaint, grid, point, period.middle());
}

void Value::refuse(const std::string& why, const Grid& grid, const Point& point,
                   double time) const {
  std::string message = origin + ": the value " + why;
  if (varies_in_space) message += " at " + grid.describe(point);
  if (varies_in_time) message += " when t = " + brief(time) + " s";
  if (time > 0) throw RunFailure(message);
  throw InputError(message);
}

Value formula_value(const std::string& text, const Grid& grid) {
  return formula_value(formula::parse(text, grid.dimensions));
}

Value formula_value(const formula::Expression& expression) {
  Value value(expression.constant());
  if (std::isnan(value.constant)) throw InputError("the formula is undefined");
  if (std::isinf(value.constant)) throw InputError("the formula gives " + brief(value.constant));
  value.varies_in_space = (expression.variables() & formula::in_space) != 0;
  value.varies_in_time = (expression.variables() & formula::in_time) != 0;
  if (!value.is_constant()) value.formula = std::make_shared<formula::Formula>(expression);
  return value;
}

}  // namespace nijimi
