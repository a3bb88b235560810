#pragma once

// What it takes to call nijimi from any of Python's threads, and to stop it with Ctrl-C.

#include <nanobind/nanobind.h>

#include <map>
#include <memory>

#include "io/file.hpp"
#include "ranks/runtime.hpp"
#include "run/progress.hpp"

namespace nijimi::python {

// Kokkos starts with the first call, and stops once Python has ended and nothing holds this.
std::shared_ptr<const Runtime> runtime();
void start_session();
void end_session();

// In a child forked after its parent started the GPU. Every call then fails.
bool has_lost_gpu();

// Runs work while Python's other threads go on. Calls take turns, since each uses all the cores.
void call(const std::function<void()>& work);

// On sys.stderr. Only work within a call may use it.
Display display(bool is_live);

}  // namespace nijimi::python
