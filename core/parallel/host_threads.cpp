#include "parallel/host_threads.hpp"

#include <atomic>
#include <mutex>
#include <thread>

#include "base/per_thread.hpp"
#include "parallel/device.hpp"
#include "parallel/loop.hpp"

namespace nijimi {
namespace {

// Calls work(n) for each n on a thread of its own. Kokkos's threads are already on their cores.
void on_threads(int threads, const std::function<void(int)>& work) {
#if NIJIMI_ON_HOST
  Kokkos::parallel_for("nijimi::host::tasks", Range(0, threads).set_chunk_size(1),
                       [&](Count n) { work(static_cast<int>(n)); });
#else
  std::vector<std::jthread> helpers;
  for (int n = 1; n < threads; ++n) helpers.emplace_back(work, n);
  work(0);
#endif
}

}  // namespace

void for_each_task_on_host(Count count, const std::function<void(Count)>& task) {
  const auto threads =
      static_cast<int>(std::min({count, Count{host_thread_count()}, Count{most_host_threads}}));
  if (threads <= 1) {
    for (Count n = 0; n < count; ++n) task(n);
    return;
  }
  std::atomic<Count> next = 0;
  std::atomic<Count> end = count;  // or the first task that has failed
  std::exception_ptr failure;
  std::mutex failing;
  on_threads(threads, [&](int thread) {
    host_thread = thread;
    for (Count n = 0; (n = next++) < end;) {
      try {
        task(n);
      } catch (...) {
        const std::lock_guard lock(failing);
        if (n < end) failure = std::current_exception();
        end = std::min(n, end.load());
      }
    }
    host_thread = 0;
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace nijimi
