#pragma once

#include "formula/formula.hpp"

namespace nijimi::formula {

struct ReactionTerm {
  Expression weight;    // has no u, so it can be integrated over cells and steps
  Expression response;  // has u, or is 1
};

// A formula in u as a sum of weight × response. The first term is all that has no u.
std::vector<ReactionTerm> split_reaction(const Expression& expression);

}  // namespace nijimi::formula
