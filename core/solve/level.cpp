#include "solve/smoothed_level.hpp"

namespace nijimi::solve {

std::unique_ptr<Level> make_level(LevelSetup<SparseNetwork>&& setup, double stalled_nodes) {
  constexpr double most_gathered = 10'000;
  constexpr double most_solved_exactly = 100;
  const double nodes = setup.ranks.sum(setup.network.nodes);
  // Nodes of different ranks never merge, so coarsening stalls once blocks are one cell thick.
  if (setup.ranks.count() > 1 && (nodes <= most_gathered || nodes > stalled_nodes))
    return make_gathered_level(setup);
  if (nodes <= most_solved_exactly) return make_coarsest_level(setup.network);
  return std::make_unique<SmoothedLevel<SparseNetwork>>(std::move(setup), nodes);
}

}  // namespace nijimi::solve
