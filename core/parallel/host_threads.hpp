#pragma once

#include <atomic>
#include <future>
#include <thread>

#include "base/box.hpp"
#include "parallel/device.hpp"

namespace nijimi {

// Calls body(n) for n below `count` on the host's threads, whatever the back end. It is for set-up
// that needs the standard library, and it passes on an exception.
template <class Body>
void for_each_on_host(Count count, const Body& body) {
  constexpr Count chunk = 64;
  std::atomic<Count> next = 0;
  const auto work = [&] {
    for (Count first = 0; (first = next.fetch_add(chunk)) < count;) {
      for (Count n = first; n < std::min(first + chunk, count); ++n) body(n);
    }
  };
  const Count threads =
      runs_on_gpu() ? std::min(std::thread::hardware_concurrency(), 16U) : thread_count();
  std::vector<std::future<void>> helpers;
  for (Count n = 1; n < std::min(threads, count / chunk); ++n)
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace nijimi
