// Recursive descent, with one function for each level of precedence, loosest first.

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <map>

#include "base/error.hpp"
#include "formula/formula.hpp"

namespace nijimi::formula {
namespace {

const std::map<std::string_view, Op> functions{
    {"sin", Op::sin},     {"cos", Op::cos},    {"tan", Op::tan},     {"asin", Op::asin},
    {"acos", Op::acos},   {"atan", Op::atan},  {"atan2", Op::atan2}, {"sinh", Op::sinh},
    {"cosh", Op::cosh},   {"tanh", Op::tanh},  {"exp", Op::exp},     {"log", Op::log},
    {"log10", Op::log10}, {"sqrt", Op::sqrt},  {"abs", Op::abs},     {"sign", Op::sign},
    {"floor", Op::floor}, {"rint", Op::floor}, {"min", Op::min},     {"max", Op::max},
    {"erf", Op::erf},     {"erfc", Op::erfc}};

Expression is_false(const Expression& a) { return {Op::equal, {a, 0.0}}; }

class Parser {
 public:
  Parser(std::string_view text, int dimensions, bool may_have_unknown)
      : text_(text), rest_(text), dimensions_(dimensions), may_have_unknown_(may_have_unknown) {}

  Expression whole() {
    Expression result = choice();
    if (take(",")) refuse("a comma in a formula only separates arguments; decimals take a point");
    if (!rest_.empty()) refuse_next("an operator");
    return result;
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    constexpr std::size_t shown = 200;
    throw InputError(fmt::format("cannot read the formula \"{}{}\": {}", text_.substr(0, shown),
                                 text_.size() > shown ? "..." : "", why));
  }

  [[noreturn]] void refuse_next(const std::string& wanted) const {
    if (rest_.empty()) refuse("it ends where " + wanted + " should follow");
    if (rest_.starts_with("=")) refuse("a formula compares with ==, not =");
    refuse(fmt::format("{} should stand at \"{}\"", wanted, rest_.substr(0, 20)));
  }

  void skip_blanks() {
    rest_.remove_prefix(length_of([](int c) { return std::isspace(c); }));
  }

  template <class Test>
  std::size_t length_of(const Test& test) const {
    std::size_t length = 0;
    while (length < rest_.size() && test(static_cast<unsigned char>(rest_[length])) != 0) ++length;
    return length;
  }

  bool take(std::string_view symbol) {
    skip_blanks();
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) refuse_next(fmt::format("\"{}\"", symbol));
  }

  Expression nested(Expression (Parser::*rule)()) {
    if (++nesting_ > most_nesting) refuse(fmt::format("it nests more than {} deep", most_nesting));
    Expression result = (this->*rule)();
    --nesting_;
    return result;
  }

  Expression choice() {
    Expression condition = either();
    if (!take("?")) return condition;
    const Expression chosen = nested(&Parser::choice);
    expect(":");
    // A chain of choices is a list, so it does not count as nesting.
    return {Op::choose, {condition, chosen, choice()}};
  }

  Expression either() {
    Expression result = both();
    while (take("||")) result = is_false({Op::both, {is_false(result), is_false(both())}});
    return result;
  }

  Expression both() {
    Expression result = comparison();
    while (take("&&")) result = {Op::both, {result, comparison()}};
    return result;
  }

  Expression comparison() {
    Expression result = sum();
    int orderings = 0;
    const auto ordering = [&](Op op, bool is_reversed) {
      if (++orderings > 1) refuse("comparisons do not chain; write a < x && x < b");
      const Expression other = sum();
      return is_reversed ? Expression(op, {other, result}) : Expression(op, {result, other});
    };
    while (true) {
      if (take("==")) {
        result = {Op::equal, {result, sum()}};
      } else if (take("!=")) {
        result = is_false({Op::equal, {result, sum()}});
      } else if (const bool is_greater = take(">"); is_greater || take("<")) {
        result = ordering(take("=") ? Op::less_or_equal : Op::less, is_greater);
      } else {
        return result;
      }
    }
  }

  Expression sum() {
    Expression result = product();
    for (bool adds = false; (adds = take("+")) || take("-");)
      result = {adds ? Op::add : Op::subtract, {result, product()}};
    return result;
  }

  Expression product() {
    Expression result = signed_power();
    for (bool divides = false; (divides = take("/")) || take("*");) {
      if (take("*")) refuse("a formula writes powers with ^");
      result = {divides ? Op::divide : Op::multiply, {result, signed_power()}};
    }
    return result;
  }

  Expression signed_power() {
    if (take("-")) return {Op::negate, {nested(&Parser::signed_power)}};
    if (take("+")) return nested(&Parser::signed_power);
    Expression base = operand();
    return take("^") ? Expression(Op::power, {base, nested(&Parser::signed_power)}) : base;
  }

  Expression operand() {
    if (take("(")) {
      Expression result = nested(&Parser::choice);
      if (take(",")) refuse("a comma in a formula only separates arguments; decimals take a point");
      expect(")");
      return result;
    }
    if (length_of([](int c) { return std::isalpha(c); }) > 0) return named();
    double number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error == std::errc::result_out_of_range) refuse("a number is too large or too small");
    if (error != std::errc()) refuse_next("a number, a name or \"(\"");
    rest_.remove_prefix(end - rest_.data());
    return number;
  }

  Expression named() {
    const std::string_view name =
        rest_.substr(0, length_of([](int c) { return std::isalnum(c) != 0 || c == '_'; }));
    rest_.remove_prefix(name.size());
    if (name == "pi") return pi;
    if (name == "t") return Expression::variable(time_variable);
    if (name == "u" && !may_have_unknown_)
      refuse("only a source may be a formula in u; a conductivity or capacity takes a table");
    if (name == "u") return Expression::variable(unknown_variable);
    if (name == "x" || name == "y" || name == "z") {
      if (name[0] - 'x' >= dimensions_)
        refuse(fmt::format("the grid is {}-D, so it has no {}", dimensions_, name));
      return Expression::variable(name[0] - 'x');
    }
    const auto function = functions.find(name);
    if (function == functions.end())
      refuse(fmt::format("{} is not x, y, z, t, pi or a function that formulas have", name));
    expect("(");
    std::vector<Expression> arguments{nested(&Parser::choice)};
    while (take(",")) arguments.push_back(nested(&Parser::choice));
    expect(")");
    return call(name, function->second, arguments);
  }

  Expression call(std::string_view name, Op op, std::vector<Expression> arguments) const {
    if (op == Op::min || op == Op::max) {
      for (std::size_t n = 1; n < arguments.size(); ++n)
        arguments[0] = {op, {arguments[0], arguments[n]}};
      return arguments[0];
    }
    if (std::ssize(arguments) != operand_count(op))
      refuse(fmt::format("{} takes {}", name, op == Op::atan2 ? "two arguments" : "one argument"));
    if (name == "rint") arguments[0] = {Op::add, {arguments[0], 0.5}};
    return {op, std::move(arguments)};
  }

  std::string_view text_, rest_;
  int dimensions_;
  bool may_have_unknown_;
  int nesting_ = 0;
};

}  // namespace

Expression parse(std::string_view text, int dimensions, bool may_have_unknown) {
  if (text.size() > most_characters) {
    throw InputError(fmt::format("a formula has at most {} characters, and this one has {}",
                                 most_characters, text.size()));
  }
  return Parser(text, dimensions, may_have_unknown).whole();
}

}  // namespace nijimi::formula
