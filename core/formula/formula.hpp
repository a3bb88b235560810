#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "formula/program.hpp"

namespace nijimi::formula {

// An expression in x, y, z and t, as a tree that never changes. Parts that are constant are
// worked out as it is built.
class Expression {
 public:
  Expression(double constant = 0);  // NOLINT(google-explicit-constructor): a number is one
  Expression(Op op, std::vector<Expression> operands);
  static Expression variable(int index);

  Op op() const { return node_->op; }
  double constant() const { return node_->constant; }
  const Expression& operator[](int operand) const { return node_->operands[operand]; }
  unsigned variables() const { return node_->variables; }
  bool is(double number) const { return op() == Op::constant && constant() == number; }

  bool operator==(const Expression& other) const;

  // Adds the instructions that leave its value in a slot, and use only the slots after that.
  void compile(std::vector<Instruction>& instructions, int slot) const;
  int slots_needed() const { return node_->slots_needed; }

 private:
  struct Node {
    Op op = Op::constant;
    double constant = 0;
    unsigned variables = 0;
    int slots_needed = 1;
    std::vector<Expression> operands{};
  };

  std::vector<int> operands_by_need() const;

  std::shared_ptr<Node> node_;
};

// An expression that is ready to run.
class Formula {
 public:
  explicit Formula(Expression expression);

  const Expression& expression() const { return expression_; }
  unsigned variables() const { return expression_.variables(); }
  const std::vector<Instruction>& instructions() const { return instructions_; }
  Program program() const {
    return {instructions_.data(), static_cast<int>(instructions_.size()), variables()};
  }

  double operator()(const Event& at) const;

 private:
  Expression expression_;
  std::vector<Instruction> instructions_;
};

inline constexpr int most_characters = 10'000;
inline constexpr int most_nesting = 100;

// Reads the manual's grammar, with as many of x, y and z as there are dimensions.
Expression parse(std::string_view text, int dimensions, bool may_have_unknown = false);

}  // namespace nijimi::formula
