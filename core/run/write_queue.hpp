#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <thread>

#include "base/box.hpp"

namespace nijimi {

// Writes in order on a thread of its own, and finishes before it goes. After a write has failed, it
// skips the rest, and the next call throws what that did.
class WriteQueue {
 public:
  using Write = std::function<void(std::span<const double>)>;

  explicit WriteQueue(Count most_bytes) : most_bytes_(most_bytes) {}

  // Waits until the values that are queued leave room for so many more.
  std::vector<double> room_for(Count count);
  void push(std::vector<double> values, Write write);

  bool is_idle();
  void wait();

 private:
  struct Job {
    std::vector<double> values;
    Write write;
  };

  void work(const std::stop_token& stop);
  std::unique_lock<std::mutex> lock_when(const std::function<bool()>& is_ready);

  Count most_bytes_;
  Count queued_bytes_ = 0;
  std::deque<Job> jobs_;                     // the first is being written
  std::vector<std::vector<double>> spares_;  // whose pages are already there
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::jthread writer_{[this](const std::stop_token& stop) { work(stop); }};
};

}  // namespace nijimi
