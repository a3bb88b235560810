#pragma once

// A compressible, non-hydrostatic atmosphere over terrain, with warm rain.

#include "bench/benchmarks.hpp"
#include "model/model_kind.hpp"

namespace nijimi::atmosphere {

ModelKind kind();
bench::Benchmarks benchmarks();

}  // namespace nijimi::atmosphere
