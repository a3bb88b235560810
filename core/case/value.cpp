#include "case/value.hpp"

#include <muParser.h>

#include <memory>
#include <numbers>
#include <regex>

#include "base/error.hpp"

namespace nijimi {
namespace {

struct Formula {
  mu::Parser parser;
  Point point{};
  double time = 0;
};

// As in 0 < x < 1, which muParser reads as (0 < x) < 1.
bool chains_comparisons(const std::string& formula) {
  std::vector<int> comparisons{0};  // so far, at each depth of brackets
  for (const char letter : formula) {
    if (letter == '(') comparisons.push_back(0);
    if (letter == ')' && comparisons.size() > 1) comparisons.pop_back();
    if (std::string_view("&|?:,").find(letter) != std::string_view::npos) comparisons.back() = 0;
    if ((letter == '<' || letter == '>') && ++comparisons.back() > 1) return true;
  }
  return false;
}

Value compiled(const std::string& text, const Grid& grid) {
  const auto formula = std::make_shared<Formula>();
  formula->parser.DefineConst("pi", std::numbers::pi);
  formula->parser.DefineFun(
      "erf", +[](double x) { return std::erf(x); });
  formula->parser.DefineFun(
      "erfc", +[](double x) { return std::erfc(x); });
  formula->parser.DefineFun(
      "floor", +[](double x) { return std::floor(x); });
  formula->parser.DefineVar("t", &formula->time);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    formula->parser.DefineVar(std::string(axis_names[axis]), &formula->point[axis]);
  }
  formula->parser.SetExpr(text);

  Value value(formula->parser.Eval());
  if (formula->parser.GetNumResults() != 1) {
    throw InputError("a comma in a formula only separates arguments; decimals take a point");
  }
  for (const auto& variable : formula->parser.GetUsedVar()) {
    (variable.first == "t" ? value.varies_in_time : value.varies_in_space) = true;
  }
  if (value.varies_in_space || value.varies_in_time) {
    value.varying = [formula](const Cell& /*cell*/, const Point& point, double time) {
      formula->point = point;
      formula->time = time;
      return formula->parser.Eval();
    };
  } else if (!std::isfinite(value.constant)) {
    throw InputError("the formula gives " + brief(value.constant));
  }
  return value;
}

}  // namespace

void Value::refuse(const std::string& why, const Grid& grid, const Point& point,
                   double time) const {
  std::string message = origin + ": the value " + why;
  if (varies_in_space) message += " at " + grid.describe(point);
  if (varies_in_time) message += " when t = " + brief(time) + " s";
  if (time > 0) throw RunFailure(message);
  throw InputError(message);
}

Value formula_value(const std::string& formula, const Grid& grid) {
  // muParser would take these for an assignment, or give a message that does not help.
  if (std::regex_search(formula, std::regex("(^|[^<>=!])=([^=]|$)"))) {
    throw InputError("a formula compares with ==, not =");
  }
  if (chains_comparisons(formula))
    throw InputError("comparisons do not chain; write a < x && x < b");
  if (formula.find("**") != std::string::npos) throw InputError("a formula writes powers with ^");
  try {
    return compiled(formula, grid);
  } catch (const mu::ParserError& error) {
    throw InputError("cannot read the formula \"" + formula + "\": " + error.GetMsg());
  }
}

}  // namespace nijimi
