#include "session.hpp"

#include <nanobind/stl/string.h>
#include <pthread.h>

#include <mutex>

#include "base/error.hpp"
#include "base/heartbeat.hpp"
#include "parallel/device.hpp"
#include "parallel/host_threads.hpp"

namespace nb = nanobind;

namespace nijimi::python {
namespace {

// Python may collect a simulation in the middle of a call, which is another call.
auto turn = std::make_unique<std::recursive_mutex>();
std::shared_ptr<const Runtime> held_runtime;
bool has_ended = false;
bool is_fork_of_gpu_user = false;

// Raised in Python where C++ may not throw.
thread_local std::exception_ptr pending;

void raise_pending() {
  if (pending) std::rethrow_exception(std::exchange(pending, nullptr));
}

void never_end_runtime() { static_cast<void>(new std::shared_ptr(held_runtime)); }

}  // namespace

std::shared_ptr<const Runtime> runtime() {
  if (has_ended) throw RunFailure("Python is shutting down");
  if (!held_runtime) held_runtime = std::make_shared<Runtime>();
  return held_runtime;
}

// A child of fork has only the thread that forked, and would wait for the others for ever.
void start_session() {
  pthread_atfork(release_host_threads, nullptr, [] {
    static_cast<void>(turn.release());
    turn = std::make_unique<std::recursive_mutex>();
    is_fork_of_gpu_user = runs_on_gpu() && held_runtime;
    if (is_fork_of_gpu_user) never_end_runtime();
  });
}

bool has_lost_gpu() { return is_fork_of_gpu_user; }

// If a daemon thread is still at work, Kokkos is left as it is.
void end_session() {
  has_ended = true;
  const std::unique_lock lock(*turn, std::try_to_lock);
  if (!lock) never_end_runtime();
  adopt_this_thread();
  held_runtime.reset();
}

void call(const std::function<void()>& work) {
  if (has_lost_gpu()) {
    throw RunFailure(
        "this process was forked from one that had used the GPU, and cannot use it; start "
        "processes with multiprocessing.get_context('spawn')");
  }
  const nb::gil_scoped_release released;
  const std::lock_guard lock(*turn);
  adopt_this_thread();
  Stopwatch since_look;
  const Heartbeat heartbeat([&] {
    raise_pending();
    if (since_look.seconds() < 0.05) return;
    since_look = {};
    const nb::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
  work();
  raise_pending();
}

Display display(bool is_live) {
  return {is_live, [](const std::string& text) {
            const nb::gil_scoped_acquire acquired;
            try {
              nb::module_::import_("nijimi._progress").attr("show")(text);
            } catch (const nb::python_error&) {
              pending = std::current_exception();
            }
          }};
}

}  // namespace nijimi::python
