#pragma once

// A formula as instructions for a stack machine, and its value at points, on the host or a device.

#include <array>

#include "formula/elementary.hpp"

namespace nijimi::formula {

// In order of how many operands they take: none, one, two and three.
enum class Op : std::uint8_t {
  // clang-format off
  constant, variable,
  negate, square, sqrt, abs, sign, floor, exp, log, log10, sin, cos, tan, asin, acos, atan,
  sinh, cosh, tanh, erf, erfc,
  add, subtract, multiply, divide, power, atan2, min, max, less, less_or_equal, equal, both,
  choose
  // clang-format on
};

constexpr int operand_count(Op op) {
  return op < Op::negate ? 0 : op < Op::add ? 1 : op < Op::choose ? 2 : 3;
}

// The variables are x, y, z and t. A set of them has one bit for each.
inline constexpr int variable_count = 4;
inline constexpr int time_variable = 3;
inline constexpr unsigned in_space = 0b0111;
inline constexpr unsigned in_time = 0b1000;
// A formula that may have the unknown, u, has it as one more. It can only be evaluated at points.
inline constexpr int unknown_variable = 4;
constexpr bool has(unsigned variables, int variable) { return (variables >> variable & 1U) != 0; }

using Event = std::array<double, variable_count>;

// It leaves its result in one slot of the stack, having read its operands from others.
struct Instruction {
  Op op = Op::constant;
  std::uint8_t result = 0;
  std::array<std::uint8_t, 3> operands{};  // for Op::variable, the first says which
  double constant = 0;
};

struct Program {
  static constexpr int most_slots = 16;

  const Instruction* instructions = nullptr;
  int length = 0;
  unsigned variables = 0;
};

// Calls with(f), where f(a, b, c) does the operation. A loop in `with` then holds no switch.
template <class With>
NIJIMI_INLINE void with_operation(Op op, const With& with) {
  namespace e = elementary;
  const auto unary = [&](auto f) { with([&](double a, double, double) { return f(a); }); };
  const auto binary = [&](auto f) { with([&](double a, double b, double) { return f(a, b); }); };
  const auto other_leg = [](double a) { return std::sqrt((1 - a) * (1 + a)); };
  // clang-format off
  switch (op) {
    case Op::constant: case Op::variable: return;
    case Op::negate: return unary([](double a) { return -a; });
    case Op::square: return unary([](double a) { return a * a; });
    case Op::sqrt: return unary([](double a) { return std::sqrt(a); });
    case Op::abs: return unary([](double a) { return std::abs(a); });
    case Op::sign: return unary([](double a) { return a < 0 ? -1 : a > 0 ? 1 : a; });
    case Op::floor: return unary([](double a) { return std::floor(a); });
    case Op::exp: return unary([](double a) { return e::exp(a); });
    case Op::log: return unary([](double a) { return e::log(a); });
    case Op::log10: return unary([](double a) { return e::log10(a); });
    case Op::sin: return unary([](double a) { return e::sin(a); });
    case Op::cos: return unary([](double a) { return e::cos(a); });
    case Op::tan: return unary([](double a) { return e::sin(a) / e::cos(a); });
    case Op::asin: return unary([&](double a) { return e::atan2(a, other_leg(a)); });
    case Op::acos: return unary([&](double a) { return e::atan2(other_leg(a), a); });
    case Op::atan: return unary([](double a) { return e::atan(a); });
    case Op::sinh: return unary([](double a) { return e::sinh(a); });
    case Op::cosh: return unary([](double a) { return e::cosh(a); });
    case Op::tanh: return unary([](double a) { return e::tanh(a); });
    case Op::erf: return unary([](double a) { return e::erf(a); });
    case Op::erfc: return unary([](double a) { return e::erfc(a); });
    case Op::add: return binary([](double a, double b) { return a + b; });
    case Op::subtract: return binary([](double a, double b) { return a - b; });
    case Op::multiply: return binary([](double a, double b) { return a * b; });
    case Op::divide: return binary([](double a, double b) { return a / b; });
    case Op::power: return binary([](double a, double b) { return e::pow(a, b); });
    case Op::atan2: return binary([](double a, double b) { return e::atan2(a, b); });
    case Op::min: return binary([](double a, double b) { return b < a ? b : a; });
    case Op::max: return binary([](double a, double b) { return a < b ? b : a; });
    case Op::less: return binary([](double a, double b) { return a < b ? 1.0 : 0.0; });
    case Op::less_or_equal: return binary([](double a, double b) { return a <= b ? 1.0 : 0.0; });
    case Op::equal: return binary([](double a, double b) { return a == b ? 1.0 : 0.0; });
    case Op::both: return binary([](double a, double b) { return a != 0 && b != 0 ? 1.0 : 0.0; });
    case Op::choose: return with([](double a, double b, double c) { return a != 0 ? b : c; });
  }
  // clang-format on
}

// Several points share the cost of reading each instruction.
inline constexpr int batch_size = 8;

template <int Size>
using Batch = std::array<double, Size>;

template <int Size, int Variables = variable_count>
NIJIMI_ROUTINE Batch<Size> evaluate(
    const Program& program,
    const std::array<Batch<Size>, static_cast<std::size_t>(Variables)>& variables) {
  std::array<Batch<Size>, Program::most_slots> stack;
  stack[0] = {};
  for (int n = 0; n < program.length; ++n) {
    const Instruction& instruction = program.instructions[n];
    const auto& [a, b, c] = instruction.operands;
    Batch<Size>& result = stack[instruction.result];
    if (instruction.op == Op::variable) result = variables[a];
    if (instruction.op == Op::constant) {
      for (double& value : result) value = instruction.constant;
    }
    with_operation(instruction.op, [&, a = a, b = b, c = c](auto f) {
      Batch<Size> values;
      for (int m = 0; m < Size; ++m) values[m] = f(stack[a][m], stack[b][m], stack[c][m]);
      result = values;
    });
  }
  return stack[0];
}

NIJIMI_INLINE double evaluate(const Program& program, const Event& at) {
  return evaluate<1>(program, {{{at[0]}, {at[1]}, {at[2]}, {at[3]}}})[0];
}

NIJIMI_INLINE double evaluate(const Program& program, const Event& at, double u) {
  return evaluate<1, variable_count + 1>(program, {{{at[0]}, {at[1]}, {at[2]}, {at[3]}, {u}}})[0];
}

// Calls use(n, value) with the value at event_of(n), for each n below `count` in order.
template <class EventOf, class Use>
NIJIMI_INLINE void evaluate_each(const Program& program, int count, const EventOf& event_of,
                                 const Use& use) {
  for (int first = 0; first < count; first += batch_size) {
    std::array<Batch<batch_size>, variable_count> variables;
    for (int m = 0; m < batch_size; ++m) {
      const Event event = event_of(first + m < count ? first + m : first);
      for (int variable = 0; variable < variable_count; ++variable)
        variables[variable][m] = event[variable];
    }
    const auto values = evaluate<batch_size>(program, variables);
    for (int m = 0; m < batch_size && first + m < count; ++m) use(first + m, values[m]);
  }
}

}  // namespace nijimi::formula
