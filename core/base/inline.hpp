#pragma once

// For functions that kernels call, in headers that do not need Kokkos. A routine is too large to
// be copied into each of its callers.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define NIJIMI_INLINE __host__ __device__ __forceinline__
#define NIJIMI_ROUTINE __host__ __device__ __noinline__ inline
#else
#define NIJIMI_INLINE [[gnu::always_inline]] inline
#define NIJIMI_ROUTINE inline
#endif

// After the parameters of a lambda that a SIMD loop calls.
#define NIJIMI_INLINE_LAMBDA __attribute__((always_inline))
