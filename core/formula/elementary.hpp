#pragma once

// The elementary functions, from + − × ÷ √ and fma alone. Those round alike on every processor,
// which the functions of the platforms' own libraries do not.

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "base/inline.hpp"

namespace nijimi::formula {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
inline constexpr double pi = std::numbers::pi;

namespace elementary {

// ln 2, and what its double lacks.
inline constexpr double ln2 = std::numbers::ln2;
inline constexpr double ln2_rest = 2.3190468138462996e-17;
// Adding this rounds a number under 2⁵¹ to a whole one, which the sum's low bits then hold.
inline constexpr double rounder = 0x1.8p52;

constexpr double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

// 1/First! + x/(First + Step)! + x²/(First + 2 Step)! + ..., as far as Last.
template <int First, int Step, int Last>
NIJIMI_INLINE double factorial_series(double x) {
  constexpr double coefficient = 1 / factorial(First);
  if constexpr (First >= Last) {
    return coefficient;
  } else {
    return std::fma(factorial_series<First + Step, Step, Last>(x), x, coefficient);
  }
}

// 1/First + x/(First + 2) + x²/(First + 4) + ..., as far as 1/25.
template <int First>
NIJIMI_INLINE double odd_series(double x) {
  constexpr double coefficient = 1.0 / First;
  if constexpr (First >= 25) {
    return coefficient;
  } else {
    return std::fma(odd_series<First + 2>(x), x, coefficient);
  }
}

// Results under 1e-304 are 0, since CPUs and GPUs differ on subnormal numbers.
NIJIMI_INLINE double exp(double x) {
  const double rounded = std::fma(x, std::numbers::log2e, rounder);
  const double doublings = rounded - rounder;
  const double rest = std::fma(-doublings, ln2_rest, std::fma(-doublings, ln2, x));
  const auto half_scale =
      std::bit_cast<double>((std::bit_cast<std::uint64_t>(rounded) + 1022) << 52U);
  const double result = 2 * factorial_series<0, 1, 13>(rest) * half_scale;
  return x < -700 ? 0 : x > 710 ? infinity : result;
}

NIJIMI_INLINE double expm1(double x) {
  return std::abs(x) < 0.5 ? x * factorial_series<1, 1, 15>(x) : exp(x) - 1;
}

NIJIMI_ROUTINE double log(double x) {
  if (!(x >= 0)) return undefined;
  if (x < std::numeric_limits<double>::min()) return -infinity;
  if (x == infinity) return x;
  // x = m 2^doublings, with m between √½ and √2.
  const auto bits = std::bit_cast<std::int64_t>(x);
  const std::int64_t whole = (bits - std::bit_cast<std::int64_t>(std::numbers::sqrt2 / 2)) >> 52;
  const auto m = std::bit_cast<double>(bits - whole * (std::int64_t{1} << 52));
  const auto doublings = static_cast<double>(whole);
  const double s = (m - 1) / (m + 1);
  return std::fma(doublings, ln2, std::fma(doublings, ln2_rest, 2 * s * odd_series<1>(s * s)));
}

// Whole powers are products, so they are exact where they can be.
NIJIMI_ROUTINE double pow(double base, double exponent) {
  const bool is_whole = exponent == std::floor(exponent);
  if (is_whole && std::abs(exponent) <= 1024) {
    double product = 1;
    for (auto left = static_cast<unsigned>(std::abs(exponent)); left > 0; left /= 2, base *= base) {
      if (left % 2 == 1) product *= base;
    }
    return exponent < 0 ? 1 / product : product;
  }
  if (exponent == 0.5) return std::sqrt(base);
  const double size = exp(exponent * log(is_whole ? std::abs(base) : base));
  return base < 0 && exponent != 2 * std::floor(exponent / 2) ? -size : size;
}

NIJIMI_ROUTINE double log10(double x) {
  const double result = log(x) * std::numbers::log10e;
  const double whole = std::floor(result + 0.5);
  return pow(10, whole) == x ? whole : result;
}

// sin(x + quarters π/2). Beyond 1e15, x no longer says where in its period it is.
NIJIMI_INLINE double turned_sine(double x, std::uint64_t quarters) {
  const double rounded = std::fma(x, 2 / pi, rounder);
  const double turns = rounded - rounder;
  const double rest = std::fma(-turns, 6.123233995736766e-17, std::fma(-turns, pi / 2, x));
  const double square = -rest * rest;
  const double sine = std::fma(rest * square, factorial_series<3, 2, 19>(square), rest);
  const double cosine = factorial_series<0, 2, 18>(square);
  quarters += std::bit_cast<std::uint64_t>(rounded);
  const double size = (quarters & 1U) != 0 ? cosine : sine;
  return !(std::abs(x) < 1e15) ? undefined : (quarters & 2U) != 0 ? -size : size;
}

NIJIMI_INLINE double sin(double x) { return turned_sine(x, 0); }
NIJIMI_INLINE double cos(double x) { return turned_sine(x, 1); }

NIJIMI_ROUTINE double atan(double x) {
  const bool is_steep = std::abs(x) > 1;
  double tangent = is_steep ? 1 / std::abs(x) : std::abs(x);
  for (int halvings = 0; halvings < 2; ++halvings) tangent /= 1 + std::sqrt(1 + tangent * tangent);
  const double angle = 4 * tangent * odd_series<1>(-tangent * tangent);
  return std::copysign(is_steep ? pi / 2 - angle : angle, x);
}

NIJIMI_ROUTINE double atan2(double y, double x) {
  if (x == 0 && y == 0) return 0;
  const double angle = atan(y / (x == 0 ? 0.0 : x));
  return x >= 0 ? angle : y < 0 ? angle - pi : angle + pi;
}

NIJIMI_ROUTINE double sinh(double x) { return (expm1(x) - expm1(-x)) / 2; }
NIJIMI_ROUTINE double cosh(double x) { return (exp(x) + exp(-x)) / 2; }
NIJIMI_ROUTINE double tanh(double x) {
  const double change = expm1(-2 * std::abs(x));
  return std::copysign(change / (2 + change), x);
}

// For |x| < 2, by the series whose terms all have one sign.
NIJIMI_ROUTINE double erf_near_zero(double x) {
  double sum = 1;
  for (int odd = 71; odd > 1; odd -= 2) sum = std::fma(sum, 2 * x * x / odd, 1);
  return 2 * std::numbers::inv_sqrtpi * x * exp(-x * x) * sum;
}

// Beyond that, by Laplace's continued fraction.
NIJIMI_ROUTINE double erfc(double x) {
  const double size = std::abs(x);
  if (size < 2) return 1 - erf_near_zero(x);
  double fraction = size;
  for (int n = size < 4 ? 60 : 24; n > 0; --n) fraction = size + 0.5 * n / fraction;
  const double tail = std::numbers::inv_sqrtpi * exp(-x * x) / fraction;
  return x < 0 ? 2 - tail : tail;
}

NIJIMI_ROUTINE double erf(double x) {
  return std::abs(x) < 2 ? erf_near_zero(x) : std::copysign(1 - erfc(std::abs(x)), x);
}

}  // namespace elementary
}  // namespace nijimi::formula
