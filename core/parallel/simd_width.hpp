#pragma once

// One program serves every x86-64-v3 processor. The loops that gain from AVX-512 are compiled for
// it too, and chosen as it runs. Each lane does the same operations, so the bits are the same.

#include <cstdlib>
#include <string_view>

namespace nijimi {

#if defined(__AVX512F__)
inline constexpr int built_register_bytes = 64;
#elif defined(__AVX__)
inline constexpr int built_register_bytes = 32;
#else
inline constexpr int built_register_bytes = 16;
#endif

inline constexpr int widest_register_bytes = built_register_bytes == 32 ? 64 : built_register_bytes;

// Of the registers that those loops use on this processor.
inline int register_bytes() {
#if defined(__AVX__) && !defined(__AVX512F__)
  static const bool is_wide = [] {
    const char* setting = std::getenv("NIJIMI_AVX512");
    return (setting == nullptr || std::string_view(setting) != "0") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
  }();
  if (is_wide) return widest_register_bytes;
#endif
  return built_register_bytes;
}

template <class Loop>
[[gnu::noinline, gnu::flatten]] void run_as_built(const Loop loop) {
  loop();
}

template <class Loop>
#if defined(__AVX__) && defined(__clang__)
[[gnu::target("avx512vl,avx512dq"), clang::min_vector_width(512)]]
#elif defined(__AVX__)
[[gnu::target("avx512vl,avx512dq,prefer-vector-width=512")]]
#endif
[[gnu::noinline, gnu::flatten]] void
run_with_avx512(const Loop loop) {
  loop();
}

// Runs a copy of `loop`, and of all that it calls, compiled for registers of so many bytes.
template <int Bytes, class Loop>
void run_simd(const Loop& loop) {
  if constexpr (Bytes > built_register_bytes) {
    run_with_avx512(loop);
  } else {
    run_as_built(loop);
  }
}

template <class Loop>
void run_widest_simd(const Loop& loop) {
  register_bytes() > built_register_bytes ? run_simd<widest_register_bytes>(loop)
                                          : run_simd<built_register_bytes>(loop);
}

}  // namespace nijimi
