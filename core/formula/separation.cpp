#include "formula/separation.hpp"

#include <algorithm>
#include <map>

#include "base/sum.hpp"

namespace nijimi::formula {
namespace {

constexpr std::size_t most_terms = 512;

// It is 0 unless all its conditions hold, even where one of its values is undefined.
struct Product {
  double coefficient = 1;
  std::vector<Expression> values{};
  std::vector<Expression> conditions{};

  void join(const Product& other) {
    coefficient *= other.coefficient;
    values.insert(values.end(), other.values.begin(), other.values.end());
    conditions.insert(conditions.end(), other.conditions.begin(), other.conditions.end());
  }

  Expression expression() const {
    Expression result = coefficient;
    for (const Expression& value : values)
      result = result.is(1) ? value : Expression(Op::multiply, {result, value});
    for (const Expression& condition : conditions) result = {Op::choose, {condition, result, 0.0}};
    return result;
  }
};

using Products = std::vector<Product>;

Product where(const Expression& condition) {
  if (condition.variables() == 0) return {condition.is(0) ? 0.0 : 1.0};
  if (condition.op() != Op::both) return {1, {}, {condition}};
  Product product = where(condition[0]);
  product.join(where(condition[1]));
  return product;
}

Products multiplied(Products sum, const Product& factor) {
  for (Product& product : sum) product.join(factor);
  std::erase_if(sum, [](const Product& product) { return product.coefficient == 0; });
  return sum;
}

class Expander {
 public:
  // In an exponent, a product such as (x - t) * (x - 2 * t) stays whole, lest its parts cancel.
  Expander(const Extent& domain, bool is_exponent) : domain_(domain), is_exponent_(is_exponent) {}

  Products expand(const Expression& e) const {
    if (e.variables() == 0) return multiplied({{}}, {e.constant()});
    Products sum = std::popcount(e.variables()) > 1 ? taken_apart(e) : whole(e);
    return sum.size() <= most_terms ? sum : whole(e);
  }

 private:
  static Products whole(const Expression& e) { return {{1, {e}}}; }

  static Products joined(Products a, const Products& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
  }

  Products taken_apart(const Expression& e) const {
    switch (e.op()) {
      case Op::negate:
        return multiplied(expand(e[0]), {-1});
      case Op::add:
        return joined(expand(e[0]), expand(e[1]));
      case Op::subtract:
        return joined(expand(e[0]), multiplied(expand(e[1]), {-1}));
      case Op::multiply: {
        if (is_exponent_ && (e[0].variables() & e[1].variables()) != 0) return whole(e);
        const Products a = expand(e[0]);
        const Products b = expand(e[1]);
        if (a.size() == 1) return multiplied(b, a[0]);
        return multiplied(a, b.size() == 1 ? b[0] : whole(e[1])[0]);
      }
      case Op::divide: {
        const Expression inverse(Op::divide, {1.0, e[1]});
        const Products above = expand(e[0]);
        // Each part could have a pole that the whole has not.
        const Enclosure below = enclose(Formula(e[1]).program(), domain_, 0);
        if (above.size() > 1 && below.least_size() < 1e-12 * below.size()) return whole(e);
        return multiplied(
            above, inverse.variables() == 0 ? Product{inverse.constant()} : whole(inverse)[0]);
      }
      case Op::both:
        return multiplied({{}}, where(e));
      case Op::choose:
        return joined(multiplied(expand(e[1]), where(e[0])),
                      multiplied(expand(e[2]), where({Op::equal, {e[0], 0.0}})));
      case Op::exp:
        return is_exponent_ ? whole(e) : exponential(e);
      default:
        return whole(e);
    }
  }

  // exp(a + b) is exp(a) exp(b), unless one of those could overflow.
  Products exponential(const Expression& e) const {
    std::map<unsigned, Expression> by_axes;
    for (const Product& product : Expander(domain_, true).expand(e[0])) {
      const Expression part = product.expression();
      const auto [place, is_new] = by_axes.emplace(part.variables() & in_space, part);
      if (!is_new) place->second = {Op::add, {place->second, part}};
    }
    Product product;
    for (const auto& [axes, exponent] : by_axes) {
      if (!(enclose(Formula(exponent).program(), domain_, 0).hi < 30)) return whole(e);
      const Expression factor(Op::exp, {exponent});
      product.join(factor.variables() == 0 ? Product{factor.constant()} : whole(factor)[0]);
    }
    return {product};
  }

  const Extent& domain_;
  bool is_exponent_;
};

// Gathers what shares an axis into one factor, and what has only t into another.
Term as_term(const Product& product) {
  std::map<unsigned, Product> groups;
  const auto gather = [&](const Expression& part, Product group) {
    unsigned axes = part.variables() & in_space;
    for (auto other = groups.begin(); other != groups.end();) {
      if ((other->first & axes) == 0 && other->first != axes) {
        ++other;
        continue;
      }
      axes |= other->first;
      group.join(other->second);
      other = groups.erase(other);
    }
    groups[axes] = group;
  };
  for (const Expression& value : product.values) gather(value, {1, {value}});
  for (const Expression& condition : product.conditions) gather(condition, {1, {}, {condition}});

  Term term{product.coefficient, {}, {}};
  for (const auto& [axes, group] : groups) {
    const Expression factor = group.expression();
    ((factor.variables() & in_time) != 0 ? term.moving : term.fixed).emplace_back(factor);
  }
  return term;
}

bool has_edge(const Expression& e) {
  const Op op = e.op();
  if (std::popcount(e.variables()) < 2) return false;
  if (op == Op::sign || op == Op::floor || op == Op::less || op == Op::less_or_equal) return true;
  for (int n = 0; n < operand_count(op); ++n) {
    if (has_edge(e[n])) return true;
  }
  return false;
}

// Terms with an edge across their axes are integrated to only three digits, and those with a pole
// not at all. If they may cancel, as two discs do to make a thin ring, they must be taken together.
Products with_cancelling_joined(const Products& products, const Extent& domain) {
  Products kept;
  Products delicate;
  Extremes range;
  for (const Product& product : products) {
    const Expression whole = product.expression();
    const Enclosure bounds = enclose(Formula(whole).program(), domain, 0);
    const bool is_delicate =
        has_edge(whole) || !(bounds.size() < 1e12 * std::abs(product.coefficient));
    (is_delicate ? delicate : kept).push_back(product);
    if (is_delicate) range.join({bounds.lo, bounds.hi});
  }
  if (delicate.size() < 2 || range.min >= 0 || range.max <= 0) return products;
  Expression sum = delicate[0].expression();
  for (std::size_t n = 1; n < delicate.size(); ++n)
    sum = {Op::add, {sum, delicate[n].expression()}};
  kept.push_back({1, {sum}});
  return kept;
}

// If it is a number times x, y or z, plus what has only t: that number. Otherwise 0.
double slope_of_shifted_axis(const Expression& e) {
  const auto is_fixed = [](const Expression& part) { return (part.variables() & in_space) == 0; };
  switch (e.op()) {
    case Op::variable:
      return is_fixed(e) ? 0 : 1;
    case Op::negate:
      return -slope_of_shifted_axis(e[0]);
    case Op::add:
    case Op::subtract:
      if (is_fixed(e[0])) return (e.op() == Op::add ? 1 : -1) * slope_of_shifted_axis(e[1]);
      return is_fixed(e[1]) ? slope_of_shifted_axis(e[0]) : 0;
    case Op::multiply:
      if (e[0].variables() == 0) return e[0].constant() * slope_of_shifted_axis(e[1]);
      return e[1].variables() == 0 ? slope_of_shifted_axis(e[0]) * e[1].constant() : 0;
    case Op::divide:
      return e[1].variables() == 0 ? slope_of_shifted_axis(e[0]) / e[1].constant() : 0;
    default:
      return 0;
  }
}

Expression without_shifts(const Expression& e) {
  if ((e.variables() & in_time) == 0) return e;
  if (const double slope = slope_of_shifted_axis(e); slope != 0)
    return {Op::multiply, {slope, Expression::variable(std::countr_zero(e.variables()))}};
  std::vector<Expression> operands(operand_count(e.op()));
  for (int n = 0; n < std::ssize(operands); ++n) operands[n] = without_shifts(e[n]);
  return {e.op(), operands};
}

// Finds the one shifted axis through which an expression knows each axis that it moves along, and
// through which alone it knows t. Returns false if it is not like that.
bool find_shifts(const Expression& e, std::map<unsigned, Expression>& by_axis) {
  if ((e.variables() & in_space) == 0) return e.variables() == 0;
  if (slope_of_shifted_axis(e) != 0) {
    const Expression& first = by_axis.emplace(e.variables() & in_space, e).first->second;
    return ((first.variables() | e.variables()) & in_time) == 0 || first == e;
  }
  for (int n = 0; n < operand_count(e.op()); ++n) {
    if (!find_shifts(e[n], by_axis)) return false;
  }
  return true;
}

}  // namespace

std::vector<Formula> Term::shifts() const {
  std::map<unsigned, Expression> by_axis;
  for (const Formula& factor : moving) {
    if (factor.variables() != in_time && !find_shifts(factor.expression(), by_axis)) return {};
  }
  std::vector<Formula> shifts;
  for (const auto& [axis, shift] : by_axis) {
    if ((shift.variables() & in_time) != 0)
      shifts.emplace_back(Expression(Op::divide, {shift, slope_of_shifted_axis(shift)}));
  }
  return shifts;
}

Formula at_rest(const Formula& shape) { return Formula(without_shifts(shape.expression())); }

Formula Term::joint_motion() const {
  Product product;
  for (const Formula& factor : moving) {
    Expression value = factor.expression();
    for (; value.op() == Op::choose && value[2].is(0); value = Expression(value[1]))
      product.conditions.push_back(value[0]);
    product.values.push_back(value);
  }
  return Formula(product.expression());
}

std::vector<Term> separate(const Expression& expression, const Extent& domain) {
  std::vector<Term> terms;
  for (const Product& product :
       with_cancelling_joined(Expander(domain, false).expand(expression), domain))
    terms.push_back(as_term(product));
  return terms;
}

}  // namespace nijimi::formula
