#pragma once

namespace nijimi {

// By value, unlike std::min and std::max, whose references keep a loop from vectorising. If either
// is NaN, they give the first.
constexpr double lesser(double a, double b) { return b < a ? b : a; }
constexpr double greater(double a, double b) { return a < b ? b : a; }

}  // namespace nijimi
