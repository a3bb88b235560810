// Random formulas against the C++ library's own functions, applied as the formula is made.

#include <fmt/format.h>

#include <numbers>
#include <numeric>
#include <random>

#include "formula/separation.hpp"
#include "solved.hpp"

namespace nijimi {
namespace {

using formula::Event;

double value_of(const std::string& text, const Event& at = {2, 3, 5, 7}) {
  return formula::Formula(formula::parse(text, 3))(at);
}

struct Known {
  std::string text;
  std::function<double(const Event&)> value;
};

const std::map<std::string, double (*)(double)> library_functions{
    {"sin", std::sin},   {"cos", std::cos},   {"tan", std::tan},     {"asin", std::asin},
    {"acos", std::acos}, {"atan", std::atan}, {"sinh", std::sinh},   {"cosh", std::cosh},
    {"tanh", std::tanh}, {"exp", std::exp},   {"log", std::log},     {"log10", std::log10},
    {"sqrt", std::sqrt}, {"abs", std::fabs},  {"floor", std::floor}, {"erf", std::erf},
    {"erfc", std::erfc}};

class RandomFormulas {
 public:
  double between(double least, double most) {
    return least + (most - least) * static_cast<double>(random_()) / 0x1p32;
  }
  Event event(double least, double most) {
    return {between(least, most), between(least, most), between(least, most), between(least, most)};
  }

  Known make(int depth) {
    if (depth == 0 || random_() % 8 == 0) return leaf();
    const Known a = make(depth - 1);
    if (random_() % 3 == 0) {
      const auto function = std::next(library_functions.begin(),
                                      static_cast<int>(random_() % library_functions.size()));
      return {function->first + "(" + a.text + ")",
              [=](const Event& at) { return function->second(a.value(at)); }};
    }
    const Known b = make(depth - 1);
    const auto with = [&](const char* pattern, double (*f)(double, double)) {
      return Known{fmt::format(fmt::runtime(pattern), a.text, b.text),
                   [=](const Event& at) { return f(a.value(at), b.value(at)); }};
    };
    using D = double;
    const std::array choices{
        with("({} + {})", [](D p, D q) { return p + q; }),
        with("({} - {})", [](D p, D q) { return p - q; }),
        with("({} * {})", [](D p, D q) { return p * q; }),
        with("({}*-{})", [](D p, D q) { return p * -q; }),
        with("({} / {})", [](D p, D q) { return p / q; }),
        with("(abs({})^{})", [](D p, D q) { return std::pow(std::abs(p), q); }),
        with("({}^3 - {}^2)", [](D p, D q) { return std::pow(p, 3) - std::pow(q, 2); }),
        with("exp(-{}^2 - {}^2)", [](D p, D q) { return std::exp(-p * p - q * q); }),
        with("atan2({}, {})", [](D p, D q) { return std::atan2(p + 0, q + 0); }),
        with("min({}, {})", [](D p, D q) { return std::min(p, q); }),
        with("max({}, {}, 0.1)",
             [](D p, D q) {
               return std::max({p, q, 0.1});
             }),
        with("({} > {} + 0.01)", [](D p, D q) -> D { return p > q + 0.01; }),
        with("({} <= 0.3 && {})", [](D p, D q) -> D { return p <= 0.3 && q != 0; }),
        with("({} >= 0.3 || {} < 0.2)", [](D p, D q) -> D { return p >= 0.3 || q < 0.2; }),
        with("({} < 0.4 ? {} : 0)", [](D p, D q) { return p < 0.4 ? q : 0; }),
        with("({0} < 0.4 ? {0} : {1})", [](D p, D q) { return p < 0.4 ? p : q; })};
    return choices[random_() % choices.size()];
  }

 private:
  Known leaf() {
    const unsigned kind = random_() % 6;
    if (kind < 4) return {std::string(1, "xyzt"[kind]), [=](const Event& at) { return at[kind]; }};
    const double number = between(0.1, 2);
    return {exact(number), [=](const Event& /*at*/) { return number; }};
  }

  std::mt19937 random_{1};
};

// Where the last bits of the variables do not decide the value.
bool is_well_posed(const Known& known, const Event& at) {
  const double value = known.value(at);
  const double e = 1 + 1e-9;
  const double near = known.value({at[0] * e, at[1] / e, at[2] * e * e, at[3] / e / e});
  return std::abs(value) < 1e6 && std::abs(near - value) <= 1e-6 * (1 + std::abs(value));
}

TEST(Formula, AgreesWithAnIndependentEvaluation) {
  RandomFormulas random;
  int compared = 0;
  for (int n = 0; n < 3000; ++n) {
    const Known known = random.make(4);
    const Event at = random.event(-1, 2);
    if (!is_well_posed(known, at)) continue;
    ++compared;
    EXPECT_NEAR(value_of(known.text, at), known.value(at), 1e-9 * (1 + std::abs(known.value(at))))
        << known.text;
  }
  EXPECT_GT(compared, 2000);
}

TEST(Formula, ItsTermsAddUpToIt) {
  RandomFormulas random;
  int separated = 0;
  for (int n = 0; n < 2500; ++n) {
    const Known known = random.make(3);
    const Event at = random.event(0, 1);
    if (!is_well_posed(known, at)) continue;
    double sum = 0;
    for (const formula::Term& term :
         formula::separate(formula::parse(known.text, 3), {{0, 0, 0, 0}, {1, 1, 1, 1}})) {
      std::vector<double> factors{term.joint_motion()(at)};
      for (const formula::Formula& factor : term.fixed) factors.push_back(factor(at));
      separated += factors.size() > 2 ? 1 : 0;
      if (std::ranges::count(factors, 0) > 0) continue;
      sum += std::accumulate(factors.begin(), factors.end(), term.coefficient, std::multiplies());
    }
    EXPECT_NEAR(sum, known.value(at), 1e-8 * (1 + std::abs(sum))) << known.text;
  }
  EXPECT_GT(separated, 100);
}

TEST(Formula, EnclosuresHoldEveryValueChangeAndBend) {
  RandomFormulas random;
  for (int n = 0; n < 3000; ++n) {
    const std::string text = random.make(3).text;
    const formula::Formula f(formula::parse(text, 3));
    formula::Extent extent{random.event(-1, 2), {}};
    const double width = std::pow(10, random.between(-3, 0.5));
    for (int v = 0; v < 4; ++v) extent.hi[v] = extent.lo[v] + width;
    const formula::Enclosure bounds = formula::enclose(f.program(), extent, formula::in_time);
    Event at = random.event(0, 1);
    for (int v = 0; v < 4; ++v) at[v] = extent.at(v, at[v]);
    const auto value_when = [&](double part) {
      const double value = f({at[0], at[1], at[2], extent.at(3, part)});
      return std::isnan(value) ? 0 : value;
    };
    const std::array values{value_when(0.01), value_when(0.5), value_when(0.99)};
    const double slack = 1e-9 * (1 + bounds.size());
    if (!std::isfinite(slack)) continue;
    EXPECT_GE(std::ranges::min(values), bounds.lo - slack) << text;
    EXPECT_LE(std::ranges::max(values), bounds.hi + slack) << text;
    EXPECT_LE(std::abs(values[2] - values[0]), bounds.swing() + slack) << text;
    EXPECT_LE(std::abs(values[1] - (values[0] + values[2]) / 2), bounds.bend() + slack) << text;
  }
}

TEST(Formula, FunctionsAreRightToTheirLastDigits) {
  RandomFormulas random;
  for (const auto& [name, function] : library_functions) {
    const formula::Formula f(formula::parse(name + "(x)", 1));
    for (int n = 0; n < 2000; ++n) {
      const double x =
          (n % 2 == 0 ? 1 : -1) * std::pow(10, random.between(-8, n % 4 < 2 ? 1.4 : 9));
      const double expected = function(x);
      if (std::abs(expected) > 1e300 || std::isnan(expected)) {
        EXPECT_FALSE(std::abs(f({x})) < 1e300) << name << " " << x;
      } else {
        const double digits = name == "erfc" ? 2e-13 : 4e-15;
        EXPECT_NEAR(f({x}), expected, digits * std::abs(expected) + 1e-300) << name << " " << x;
      }
    }
  }
}

TEST(Formula, HasTheManualsGrammar) {
  const std::map<std::string, double> values{{"-x^2", -4},
                                             {"2^3^2", 512},
                                             {"x^-1", 0.5},
                                             {"1 - 2 - 3", -4},
                                             {"12 / x / y", 2},
                                             {"1 + x * y", 7},
                                             {"0.5 && 1", 1},
                                             {"0 || 0.25", 1},
                                             {"1 || 0 && 0", 1},
                                             {"x < y == 1", 1},
                                             {"x != y", 1},
                                             {"x > 2 ? 1 : y >= 3 ? 2 : 3", 2},
                                             {"rint(2.5)", 3},
                                             {"sign(-t)", -1},
                                             {"min(z, y, x)", 2},
                                             {"log10(1000)", 3},
                                             {"(-x)^y", -8},
                                             {"\t.5e1 +\r\n+5.", 10},
                                             {"pi", std::numbers::pi},
                                             {"x > 0 ? 1 : sqrt(-x)", 1}};
  for (const auto& [text, value] : values) EXPECT_EQ(value_of(text), value) << text;
}

TEST(Formula, MistakesAndLimitsAreNamed) {
  const auto repeated = [](const std::string& text, int count) {
    std::string all;
    for (int n = 0; n < count; ++n) all += text;
    return all;
  };
  const auto nested = [&](int depth) {
    return repeated("1+(", depth) + "x" + repeated(")", depth);
  };
  EXPECT_EQ(value_of(nested(100)), 102);
  EXPECT_EQ(value_of("x" + repeated("+x", 4999)), 10000);
  EXPECT_EQ(value_of(repeated("x<0?0:", 1600) + "t"), 7);
  const std::map<std::string, std::string> mistakes{
      {nested(101), "nests more than 100 deep"},
      {repeated("-", 101) + "x", "nests more than 100 deep"},
      {repeated("x+", 5000) + "x", "at most 10000 characters"},
      {"2x", "an operator should stand at \"x\""},
      {"sin(x", "ends where \")\" should follow"},
      {"", "ends where a number"},
      {"Sin(x)", "Sin is not"},
      {"atan2(x)", "atan2 takes two arguments"},
      {"x ** 2", "powers with ^"},
      {"1e999", "too large"}};
  for (const auto& mistake : mistakes)
    EXPECT_TRUE(mentions(refusal([&] { value_of(mistake.first); }), mistake.second));
}

}  // namespace
}  // namespace nijimi
