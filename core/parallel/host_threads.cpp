#include "parallel/host_threads.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

#include <atomic>
#include <mutex>

#include "base/heartbeat.hpp"
#include "base/per_thread.hpp"
#include "parallel/device.hpp"

namespace nijimi {

void release_host_threads() {
#ifdef _OPENMP
  omp_pause_resource_all(omp_pause_soft);
#endif
}

void for_each_task_on_host(Count count, const std::function<void(Count)>& task) {
  const int threads = host_thread_count();
  if (threads == 1 || count <= 1) {
    for (Count n = 0; n < count; ++n) {
      Heartbeat::beat();
      task(n);
    }
    return;
  }
  std::atomic<Count> next = 0;
  std::atomic<Count> end = count;  // or the first task that has failed
  std::exception_ptr failure;
  std::mutex failing;
  std::atomic<int> started = 0;
#pragma omp parallel num_threads(threads)
  {
    host_thread = started++;
    for (Count n = 0; host_thread < most_host_threads && (n = next++) < end;) {
      try {
        Heartbeat::beat();
        task(n);
      } catch (...) {
        const std::lock_guard lock(failing);
        if (n < end) failure = std::current_exception();
        end = std::min(n, end.load());
      }
    }
    host_thread = 0;
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace nijimi
