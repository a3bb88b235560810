#pragma once

#include <array>

namespace nijimi {

inline constexpr int most_host_threads = 32;

// This thread's number among those that share a loop of parallel/host_threads.hpp.
inline thread_local int host_thread = 0;

// Scratch space, such as the rows of a file that were read last, for each of those threads.
template <class T>
class PerThread {
 public:
  T& own() { return slots_[host_thread].value; }
  const T& own() const { return slots_[host_thread].value; }
  const T& first() const { return slots_[0].value; }

 private:
  struct alignas(64) Slot {
    T value{};
  };
  std::array<Slot, most_host_threads> slots_;
};

}  // namespace nijimi
