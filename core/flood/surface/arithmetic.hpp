#pragma once

// What the equations need beyond + − ×, in either precision. It has no branches, so rows vectorise,
// and every back end gives the same bits.

#include <bit>
#include <cstdint>

#include "base/order.hpp"
#include "parallel/quick_math.hpp"

namespace nijimi::flood {

using nijimi::greater;
using nijimi::lesser;
using std::fma;

#ifdef __CUDA_ARCH__
NIJIMI_INLINE float lesser(float a, float b) { return fminf(a, b); }
NIJIMI_INLINE float greater(float a, float b) { return fmaxf(a, b); }
#else
NIJIMI_INLINE float lesser(float a, float b) { return b < a ? b : a; }
NIJIMI_INLINE float greater(float a, float b) { return a < b ? b : a; }
#endif

template <class Real>
NIJIMI_INLINE Real clamped(Real value, Real least, Real most) {
  return greater(lesser(value, most), least);
}

// Unlike ?:, it finds the value first, so a SIMD loop needs no mask for the choices within that.
template <class Real>
NIJIMI_INLINE Real zero_if(bool condition, Real value) {
  return condition ? 0 : value;
}

// Twice the value if it is positive, and else 0. For doubles, a GPU adds faster than it chooses.
template <class Real>
NIJIMI_INLINE Real twice_positive(Real value) {
  return value + std::abs(value);
}

// The one nearer to 0, or 0 if they differ in sign.
template <class Real>
NIJIMI_INLINE Real minmod(Real a, Real b) {
  return clamped(a, lesser(b, Real{0}), greater(b, Real{0}));
}

// x^(−1/3) to 4%, from a third of its bits.
NIJIMI_INLINE float rough_inverse_cube_root(float x) {
  return std::bit_cast<float>(0x54A23000 - (std::bit_cast<std::int32_t>(x) >> 16) * 0x5555);
}

// For x from 1e-30 to 1e30. One step of third order and then Newton's refine the rough one.
template <class Real>
NIJIMI_INLINE Real inverse_cube_root(Real x) {
  Real root = rough_inverse_cube_root(static_cast<float>(x));
  const auto error = [&] { return fma(-x * root, root * root, Real{1}); };
  const Real first = error();
  root = fma(root * first, fma(first, Real{2.0 / 9}, Real{1.0 / 3}), root);
  for (int step = 0; step < (sizeof(Real) == sizeof(double) ? 3 : 1); ++step)
    root = fma(root * Real{1.0 / 3}, error(), root);
  return root;
}

NIJIMI_INLINE double cube_root(double x) {
  const double inverse = inverse_cube_root(greater(x, 1e-30));
  return x * inverse * inverse;
}

// A float's depth would round away the rain of one step, every time. So the rounding is offset by
// `dither` / 2³² of the last place, which is random from step to step and averages to 0.
NIJIMI_INLINE float deepened(float depth, float change, std::uint32_t dither) {
  const auto power_of_two = std::bit_cast<float>(std::bit_cast<std::int32_t>(depth) & 0x7F800000);
  return depth + fma(power_of_two * 0x1p-55F, static_cast<float>(static_cast<std::int32_t>(dither)),
                     change);
}
NIJIMI_INLINE double deepened(double depth, double change, std::uint32_t /*dither*/) {
  return depth + change;
}

// Multiples of unrelated irrationals are spread evenly, so the errors of neighbours cancel.
constexpr std::uint32_t dither_at(std::uint32_t of_step, int i, int j) {
  return of_step + static_cast<std::uint32_t>(i) * 0xC13FA9A9U +
         static_cast<std::uint32_t>(j) * 0x91E10DA5U;
}

}  // namespace nijimi::flood
