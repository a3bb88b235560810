#pragma once

#include <vector>

#include "formula/enclosure.hpp"
#include "formula/formula.hpp"

namespace nijimi::formula {

// A product of factors, no two of which have an axis in common. The mean of such a product over a
// cell is the product of their means, which whole rows and planes of cells share.
struct Term {
  double coefficient = 1;
  std::vector<Formula> fixed;   // in space alone
  std::vector<Formula> moving;  // each has t

  // The product of the moving factors, if there are any.
  Formula joint_motion() const;

  // If these are a shape that travels without changing, and at most a function of t besides: the
  // parts such as x - 2 * t that move it. Otherwise none.
  std::vector<Formula> shifts() const;
};

// A shape that travels without changing, as it is when each of its shifts is plain x, y or z.
Formula at_rest(const Formula& shape);

// A formula as a sum of Terms, within a domain.
std::vector<Term> separate(const Expression& expression, const Extent& domain);

}  // namespace nijimi::formula
