#include "ranks/runtime.hpp"

#include <algorithm>
#include <cstdlib>

namespace nijimi {

Runtime::Runtime(const Communicator& ranks) {
  require_all_launched_ranks(ranks.count());
  start(ranks);
}

void Runtime::start(const Communicator& ranks) {
  RankPlacement own = own_placement();
  placements_ = ranks.concatenate(std::vector{own});
  const auto mates = node_mates(placements_, ranks.index());

  const char* asked = std::getenv("OMP_NUM_THREADS");
  own.threads = asked != nullptr ? static_cast<int>(std::strtol(asked, nullptr, 10)) : 0;
  if (own.threads < 1) own.threads = fair_thread_count(placements_, ranks.index());
  if (backend_name() == "Serial") own.threads = 1;
  // Kokkos shares out work among the threads that it asked for, whether or not they come.
  if (!runs_on_gpu()) own.threads = threads_granted(own.threads);

  // One rank has one stream, and CUDA starts sooner if it opens no more queues than that.
  if (runs_on_gpu() && ranks.count() == 1) setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
  kokkos_.emplace(own.threads,
                  static_cast<int>(std::ranges::find(mates, ranks.index()) - mates.begin()));
  gpu_address().copy(own.gpu.data(), own.gpu.size() - 1);
  placements_ = ranks.concatenate(std::vector{own});
  context_ = {ranks, static_cast<int>(mates.size()), free_gpu_memory()};
}

}  // namespace nijimi
