#include "run/write_queue.hpp"

namespace nijimi {
namespace {

Count bytes_in(const std::vector<double>& values) {
  return static_cast<Count>(std::span(values).size_bytes());
}

}  // namespace

std::unique_lock<std::mutex> WriteQueue::lock_when(const std::function<bool()>& is_ready) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || is_ready(); });
  if (failure_) std::rethrow_exception(failure_);
  return lock;
}

std::vector<double> WriteQueue::room_for(Count count) {
  std::vector<double> values;
  if (const auto lock = lock_when([&] { return queued_bytes_ < most_bytes_; }); !spares_.empty()) {
    values = std::move(spares_.back());
    spares_.pop_back();
  }
  values.resize(count);
  return values;
}

void WriteQueue::push(std::vector<double> values, Write write) {
  const auto lock = lock_when([] { return true; });
  queued_bytes_ += bytes_in(values);
  jobs_.push_back({std::move(values), std::move(write)});
  changed_.notify_all();
}

bool WriteQueue::is_idle() {
  const auto lock = lock_when([] { return true; });
  return jobs_.empty();
}

void WriteQueue::wait() {
  const auto lock = lock_when([&] { return jobs_.empty(); });
}

void WriteQueue::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!failure_ && changed_.wait(lock, stop, [&] { return !jobs_.empty(); })) {
    Job& job = jobs_.front();
    std::exception_ptr failure;
    lock.unlock();
    try {
      job.write(job.values);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    queued_bytes_ -= bytes_in(job.values);
    if (!job.values.empty()) spares_.push_back(std::move(job.values));
    jobs_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace nijimi
