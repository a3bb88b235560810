#include "formula/reaction.hpp"

#include <algorithm>

namespace nijimi::formula {
namespace {

using ReactionTerms = std::vector<ReactionTerm>;

bool has_unknown(const Expression& expression) {
  return has(expression.variables(), unknown_variable);
}

Expression product_of(const Expression& a, const Expression& b) {
  return a.is(1) ? b : b.is(1) ? a : Expression(Op::multiply, {a, b});
}

ReactionTerms products_of(const ReactionTerms& first, const ReactionTerms& second) {
  ReactionTerms terms;
  for (const ReactionTerm& a : first) {
    for (const ReactionTerm& b : second)
      terms.push_back({product_of(a.weight, b.weight), product_of(a.response, b.response)});
  }
  return terms;
}

ReactionTerms joined(ReactionTerms first, const ReactionTerms& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

ReactionTerms expanded(const Expression& e) {
  constexpr std::size_t most_products = 16;
  if (!has_unknown(e)) return {{e, 1.0}};
  // There is nothing to integrate in it, and multiplying it out could only lose digits.
  if (e.variables() == 1U << unknown_variable) return {{1.0, e}};
  const ReactionTerms minus{{-1.0, 1.0}};
  if (e.op() == Op::add) return joined(expanded(e[0]), expanded(e[1]));
  if (e.op() == Op::subtract) return joined(expanded(e[0]), products_of(minus, expanded(e[1])));
  if (e.op() == Op::negate) return products_of(minus, expanded(e[0]));
  if (e.op() == Op::divide) {
    const Expression inverse(Op::divide, {1.0, e[1]});
    return products_of(expanded(e[0]), {has_unknown(inverse) ? ReactionTerm{1.0, inverse}
                                                             : ReactionTerm{inverse, 1.0}});
  }
  if (e.op() == Op::multiply) {
    const ReactionTerms first = expanded(e[0]);
    const ReactionTerms second = expanded(e[1]);
    if (first.size() * second.size() <= most_products) return products_of(first, second);
  }
  if (e.op() == Op::choose) {
    ReactionTerms terms;
    for (const int branch : {1, 2}) {
      for (ReactionTerm term : expanded(e[branch])) {
        if (term.weight.is(0)) continue;
        Expression& part = has_unknown(e[0]) ? term.response : term.weight;
        part = {Op::choose, {e[0], branch == 1 ? part : 0.0, branch == 1 ? 0.0 : part}};
        terms.push_back(term);
      }
    }
    return terms;
  }
  return {{1.0, e}};
}

}  // namespace

std::vector<ReactionTerm> split_reaction(const Expression& expression) {
  const auto sum_of = [](const Expression& a, const Expression& b) {
    return a.is(0) ? b : Expression(Op::add, {a, b});
  };
  ReactionTerms terms{{0.0, 1.0}};
  for (ReactionTerm term : expanded(expression)) {
    if (!has_unknown(term.response)) {
      terms[0].weight = sum_of(terms[0].weight, term.weight);
      continue;
    }
    if (term.weight.variables() == 0) term = {1.0, product_of(term.weight, term.response)};
    const auto alike =
        std::ranges::find(terms.begin() + 1, terms.end(), term.weight, &ReactionTerm::weight);
    if (alike == terms.end()) {
      terms.push_back(term);
    } else {
      alike->response = sum_of(alike->response, term.response);
    }
  }
  return terms;
}

}  // namespace nijimi::formula
