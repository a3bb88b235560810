#pragma once

#include "bench/benchmarks.hpp"

namespace nijimi::bench {

// Times whole jobs, from reading the case to closing its files, which it keeps for the while in a
// new folder inside the current one.
Results time_jobs(const Options& options);

}  // namespace nijimi::bench
