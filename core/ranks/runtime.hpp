#pragma once

#include <optional>
#include <vector>

#include "parallel/device.hpp"
#include "ranks/context.hpp"
#include "ranks/placement.hpp"

namespace nijimi {

// Gives each rank of a program its cores and GPU, and runs Kokkos on them while it lives.
class Runtime {
 public:
  explicit Runtime(const Communicator& ranks);
  // For this process alone, whatever launched it.
  Runtime() { start({}); }

  const Context& context() const { return context_; }
  const std::vector<RankPlacement>& placements() const { return placements_; }

 private:
  void start(const Communicator& ranks);

  std::vector<RankPlacement> placements_;
  std::optional<KokkosSession> kokkos_;
  Context context_;
};

}  // namespace nijimi
