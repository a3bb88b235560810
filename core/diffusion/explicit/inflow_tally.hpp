#pragma once

#include "diffusion/physics/inflow.hpp"
#include "parallel/kokkos.hpp"

namespace nijimi::diffusion {

// The heat that has come through each patch, summed on the device. Many slots keep threads from
// queueing for one.
struct InflowTally {
  static constexpr int slots_per_patch = NIJIMI_ON_HOST ? 16 : 256;
  Array<Flows> slots;

  explicit InflowTally(int patches)
      : slots("nijimi::diffusion::tally", patches * slots_per_patch) {}

  KOKKOS_INLINE_FUNCTION void add(int patch, Count any_number, const Flows& heat) const {
    if (heat.gross == 0) return;
    Flows& slot = slots(patch * slots_per_patch + any_number % slots_per_patch);
    Kokkos::atomic_add(&slot.net, heat.net);
    Kokkos::atomic_add(&slot.gross, heat.gross);
  }
  KOKKOS_INLINE_FUNCTION void add(int patch, Count any_number, double heat) const {
    add(patch, any_number, Flows{heat, std::abs(heat)});
  }

  // Empties it.
  Inflow take() const {
    const std::vector<Flows> heats = to_host(slots);
    copy_to_device(slots, std::vector<Flows>(heats.size()));
    Inflow inflow{{}, std::vector<double>(heats.size() / slots_per_patch)};
    for (std::size_t n = 0; n < heats.size(); ++n) {
      inflow.all.join(heats[n]);
      inflow.by_patch[n / slots_per_patch] += heats[n].net;
    }
    return inflow;
  }
};

}  // namespace nijimi::diffusion
