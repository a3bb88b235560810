#pragma once

#ifdef __SSE3__
#include <pmmintrin.h>
#endif

namespace nijimi {

// While one lives, this thread takes subnormal numbers for zero. They stall x86, and the tail of
// every spreading front is made of them.
class FlushSubnormals {
 public:
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

#ifdef __SSE3__
  FlushSubnormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#else
  FlushSubnormals() {}
#endif
};

}  // namespace nijimi
