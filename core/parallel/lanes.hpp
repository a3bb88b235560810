#pragma once

#include <cmath>
#include <cstring>
#include <utility>

#include "base/box.hpp"

#ifdef __FMA__
#include <immintrin.h>
#endif

namespace nijimi {

// A CPU's SIMD register, full of numbers.
template <class Real, int Bytes>
struct Lanes {
  static constexpr int size = Bytes / sizeof(Real);
  using Vector [[gnu::vector_size(size * sizeof(Real))]] = Real;
  Vector values;

  static Lanes load(const Real* first) {
    Lanes lanes;
    std::memcpy(&lanes.values, first, sizeof(Vector));
    return lanes;
  }
  void store(Real* first) const { std::memcpy(first, &values, sizeof(Vector)); }

  friend Lanes operator+(const Lanes& a, const Lanes& b) { return {a.values + b.values}; }
  friend Lanes operator+(const Lanes& a, Real b) { return {a.values + b}; }
  friend Lanes fma(Real a, const Lanes& b, const Lanes& c) {
#ifdef __FMA__
    // GCC does not always vectorise the loop below at this width.
    if constexpr (Bytes == 32 && size == 4)
      return {_mm256_fmadd_pd(_mm256_set1_pd(a), b.values, c.values)};
    if constexpr (Bytes == 32 && size == 8)
      return {_mm256_fmadd_ps(_mm256_set1_ps(a), b.values, c.values)};
#endif
    Lanes result;
    for (int n = 0; n < size; ++n) result.values[n] = std::fma(a, b.values[n], c.values[n]);
    return result;
  }

  // Transposes a square of size × size numbers, whose rows lie the given distances apart.
  static void transpose(const Real* from, Count from_pitch, Real* to, Count to_pitch) {
    std::array<Lanes, size> rows;
#pragma GCC unroll 16
    for (int n = 0; n < size; ++n) rows[n] = load(from + n * from_pitch);
    swap_blocks<size / 2>(rows.data(), std::make_integer_sequence<int, size>());
#pragma GCC unroll 16
    for (int n = 0; n < size; ++n) rows[n].store(to + n * to_pitch);
  }

 private:
  // Swaps the blocks on either side of the diagonal, and then does the same within every block.
  template <int Width, int... N>
  static void swap_blocks(Lanes* rows, std::integer_sequence<int, N...> lanes) {
#pragma GCC unroll 16
    for (int n = 0; n < size; ++n) {
      if ((n & Width) != 0) continue;
      const Vector upper = rows[n].values;
      const Vector lower = rows[n + Width].values;
      rows[n].values =
          __builtin_shufflevector(upper, lower, ((N & Width) == 0 ? N : N - Width + size)...);
      rows[n + Width].values =
          __builtin_shufflevector(upper, lower, ((N & Width) == 0 ? N + Width : N + size)...);
    }
    if constexpr (Width > 1) swap_blocks<Width / 2>(rows, lanes);
  }
};

}  // namespace nijimi
