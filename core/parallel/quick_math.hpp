#pragma once

// 1/x and √x, rounded as IEEE 754 says, so every back end gives the same bits. They hold for x from
// 1e-30 to 1e30, and √0. CUDA's own branch on every call for what lies outside that range, which
// keeps a long kernel from overlapping them; these refine the hardware's estimate with no branch.

#include <cmath>

#include "base/inline.hpp"

namespace nijimi {

#ifdef __CUDA_ARCH__

NIJIMI_INLINE float reciprocal(float x) {
  float y;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return fmaf(y, fmaf(-x, y, 1), y);
}

NIJIMI_INLINE double reciprocal(double x) {
  double y;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  // Just under a power of two, the last step would round a tie the wrong way without these bits.
  y = __hiloint2double(__double2hiint(y), __double2hiint(x) + 0x300402);
  const double error = fma(-x, y, 1.0);
  y = fma(y, fma(error, error, error), y);
  return fma(y, fma(-x, y, 1.0), y);
}

NIJIMI_INLINE float square_root(float x) {
  float y;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x + 2e-38F));
  const float root = x * y;
  return fmaf(fmaf(-root, root, x), 0.5F * y, root);
}

NIJIMI_INLINE double square_root(double x) {
  double y;
  const double above_zero = __hiloint2double(max(__double2hiint(x), 0x10000000), 0);
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(above_zero));
  const double error = fma(-x, y * y, 1.0);
  y = fma(fma(error, 0.375, 0.5), y * error, y);
  const double root = x * y;
  return fma(fma(-root, root, x), 0.5 * y, root);
}

#else

template <class Real>
NIJIMI_INLINE Real reciprocal(Real x) {
  return 1 / x;
}

template <class Real>
NIJIMI_INLINE Real square_root(Real x) {
  return std::sqrt(x);
}

#endif

}  // namespace nijimi
