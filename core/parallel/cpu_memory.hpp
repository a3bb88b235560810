#pragma once

// What a CPU's caches and pages ask of code that goes through large arrays.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <memory>

namespace nijimi {

inline constexpr std::size_t huge_page = 2 << 20;

// With small pages, each row of a large grid costs page faults and address look-ups.
inline void prefer_huge_pages(void* first, std::size_t bytes) {
  if (std::align(huge_page, huge_page, first, bytes) != nullptr)
    madvise(first, bytes, MADV_HUGEPAGE);
}

inline bool fits_in_cache(std::size_t bytes) {
  static const long cache =
      std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE));
  return static_cast<long>(bytes) <= cache;
}

}  // namespace nijimi
