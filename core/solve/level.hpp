#pragma once

#include <memory>

#include "solve/coarsen.hpp"

namespace nijimi::solve {

// One network of the multigrid hierarchy, which owns all the coarser ones.
class Level {
 public:
  explicit Level(Count size)
      : b(zeroed_array<double>("nijimi::solve::b", size)),
        x(zeroed_array<double>("nijimi::solve::x", size)) {}
  virtual ~Level() = default;

  // Sets x to about A⁻¹ b, and may change b.
  virtual void cycle() = 0;

  // An island is a connected part with no ground. Sets x to Σb / Σx on each island, 0 elsewhere.
  virtual void divide_on_islands() = 0;

  virtual bool has_islands() const = 0;

  Array<double> b;
  Array<double> x;
};

// With more than `stalled_nodes` over all the ranks that share it, coarsening has stalled.
std::unique_ptr<Level> make_level(LevelSetup<SparseNetwork>&& setup, double stalled_nodes);

// Gives every rank the whole of a small network, so that the coarser levels need no messages.
std::unique_ptr<Level> make_gathered_level(const LevelSetup<SparseNetwork>& setup);

// Solves a tiny network exactly.
std::unique_ptr<Level> make_coarsest_level(const SparseNetwork& network);

}  // namespace nijimi::solve
