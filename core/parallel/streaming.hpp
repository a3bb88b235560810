#pragma once

// Writes that pass the caches by, so that memory is not first read only to be overwritten.

#include <algorithm>

#ifdef __AVX__
#include <immintrin.h>
#endif

namespace nijimi {

// `to` starts a cache line. Other threads see the values after this one calls finish_streaming().
template <class Real>
void stream_copy(const Real* from, int count, Real* to) {
  int done = 0;
#ifdef __AVX__
  constexpr int size = sizeof(__m256i) / sizeof(Real);
  for (; done + size <= count; done += size) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + done),
                        _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + done)));
  }
#endif
  std::copy(from + done, from + count, to + done);
}

inline void finish_streaming() {
#ifdef __AVX__
  _mm_sfence();
#endif
}

}  // namespace nijimi
