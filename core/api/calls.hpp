#pragma once

// What the library's calls share.

#include <map>

#include "base/error.hpp"
#include "model/readings.hpp"
#include "parallel/device.hpp"
#include "ranks/placement.hpp"

namespace nijimi {

// The caller has started Kokkos, so nijimi had no say in how many threads it counts on.
inline void require_all_threads() {
  if (threads_granted(thread_count()) == thread_count()) return;
  throw InputError(
      "OpenMP gives fewer threads than Kokkos was started with, which would skip work");
}

inline std::map<std::string, double> by_name(const Readings& readings) {
  std::map<std::string, double> numbers;
  for (const Reading& reading : readings) numbers[reading.name] = reading.value;
  return numbers;
}

}  // namespace nijimi
