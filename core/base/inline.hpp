#pragma once

// For a function that kernels call, in a header that does not need Kokkos.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define NIJIMI_INLINE __host__ __device__ __forceinline__
#else
#define NIJIMI_INLINE [[gnu::always_inline]] inline
#endif
