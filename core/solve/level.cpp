#include "solve/descent.hpp"

namespace nijimi::solve {
namespace {

// The K-cycle (Notay and Vassilevski, 2008): a step or two of conjugate gradients round this
// level's cycle, so that the flaws of the coarser levels do not pile up.
class KrylovLevel : public SmoothedLevel<SparseNetwork> {
 public:
  KrylovLevel(LevelSetup<SparseNetwork>&& setup, double nodes, const Communicator& ranks)
      : SmoothedLevel(std::move(setup), nodes),
        descent_(*this, ranks),
        solution_(zeroed_array<double>("nijimi::solve::solution", network.size())) {}

  void cycle() override {
    constexpr double enough = 0.25;
    fill(solution_, 0.0);
    SmoothedLevel::cycle();
    const auto first = descent_.step(true, 1, solution_);
    if (first && first->left.norm() > enough * first->norm_before) {
      SmoothedLevel::cycle();
      descent_.step(false, 1, solution_);
    }
    std::swap(x, solution_);
  }

 private:
  Descent<SparseNetwork> descent_;
  Array<double> solution_;
};

// A second step doubles the work on all coarser levels. On small ones that is mostly waiting, for
// kernels to start and for messages.
bool is_worth_two_steps(const LevelSetup<SparseNetwork>& setup, double nodes) {
  return nodes <= setup.iterated_nodes / 5 && nodes >= std::max(1.5e5, 1e4 * setup.ranks.count());
}

}  // namespace

std::unique_ptr<Level> make_level(LevelSetup<SparseNetwork>&& setup, double stalled_nodes) {
  constexpr double most_gathered = 10'000;
  constexpr double most_solved_exactly = 100;
  const Communicator ranks = setup.ranks;
  const double nodes = ranks.sum(setup.network.nodes);
  // Nodes of different ranks never merge, so coarsening stalls once blocks are one cell thick.
  if (ranks.count() > 1 && (nodes <= most_gathered || nodes > stalled_nodes))
    return make_gathered_level(setup);
  if (nodes <= most_solved_exactly) return make_coarsest_level(setup.network);
  if (!is_worth_two_steps(setup, nodes))
    return std::make_unique<SmoothedLevel<SparseNetwork>>(std::move(setup), nodes);
  setup.iterated_nodes = nodes;
  return std::make_unique<KrylovLevel>(std::move(setup), nodes, ranks);
}

}  // namespace nijimi::solve
