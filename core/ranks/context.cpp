#include "ranks/context.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "parallel/device.hpp"
#include "parallel/host_memory.hpp"

namespace nijimi {
namespace {

MemoryUse memory_use(const Context& context) {
  if (!runs_on_gpu()) return host_memory_use();
  const double used = std::max(context.gpu_memory_at_start - free_gpu_memory(), 0.0);
  return {used, used};
}

double memory_left(const Context& context) {
  return runs_on_gpu() ? free_gpu_memory() : host_memory_left(context.ranks_on_node);
}

}  // namespace

double Context::peak_memory_with(double more_bytes) const {
  const MemoryUse use = memory_use(*this);
  return std::max(use.peak, use.now + more_bytes);
}

bool Context::has_memory(double more_bytes) const {
  return ranks.max(more_bytes - memory_left(*this)) <= 0;
}

void Context::require_memory(double more_bytes, const std::string& job) const {
  if (has_memory(more_bytes)) return;
  const double used = memory_use(*this).now;
  const std::string needed = bytes_in_words(ranks.max(used + more_bytes));
  const std::string available = bytes_in_words(ranks.min(used + memory_left(*this)));
  throw InputError(
      job + " needs " + needed + " of memory" + (ranks.count() > 1 ? " per rank" : "") +
      (runs_on_gpu() ? ", and the GPU has " : ", and the machine or the job's limit allows ") +
      available);
}

}  // namespace nijimi
