#pragma once

#include <cmath>
#include <numbers>

#include "solve/level.hpp"

namespace nijimi::solve {

// Adds weight (b − A x) / diagonal to x, giving `next`.
template <class Network>
void relax(const Network& network, double weight, const Array<const double>& b,
           const Array<const double>& x, const Array<double>& next) {
  for_each_node(
      "nijimi::solve::relax", network, KOKKOS_LAMBDA(Count node) {
        const Product product = multiply(network, x, node);
        next(node) = x(node) + weight * (b(node) - product.value) /
                                   (product.diagonal > 0 ? product.diagonal : 1e300);
      });
}

template <class Network>
void relax_from_zero(const Network& network, double weight, const Array<const double>& b,
                     const Array<double>& x) {
  for_each_node(
      "nijimi::solve::relax_from_zero", network, KOKKOS_LAMBDA(Count node) {
        const double own = diagonal(network, node);
        x(node) = weight * b(node) / (own > 0 ? own : 1e300);
      });
}

template <class Network>
void find_residual(const Network& network, const Array<const double>& b,
                   const Array<const double>& x, const Array<double>& residual) {
  for_each_node(
      "nijimi::solve::residual", network,
      KOKKOS_LAMBDA(Count node) { residual(node) = b(node) - multiply(network, x, node).value; });
}

static inline void sum_children(const Aggregates& aggregates, const Array<const double>& fine,
                                const Array<double>& coarse) {
  const auto start = aggregates.child_start;
  const auto child = aggregates.child;
  for_each_index(
      "nijimi::solve::restrict", aggregates.count, KOKKOS_LAMBDA(Count node) {
        double sum = 0;
        for (int n = start(node); n < start(node + 1); ++n) sum += fine(child(n));
        coarse(node) = sum;
      });
}

// Those two in one. It moves fewer bytes, but has fewer threads, and a CPU cannot vectorise it.
template <class Network>
void restrict_residual(const Network& network, const Aggregates& aggregates,
                       const Array<const double>& b, const Array<const double>& x,
                       const Array<double>& coarse) {
  const auto start = aggregates.child_start;
  const auto child = aggregates.child;
  for_each_index(
      "nijimi::solve::restrict_residual", aggregates.count, KOKKOS_LAMBDA(Count node) {
        double sum = 0;
        for (int n = start(node); n < start(node + 1); ++n)
          sum += b(child(n)) - multiply(network, x, child(n)).value;
        coarse(node) = sum;
      });
}

template <class Network>
void add_parents(const Network& network, const Array<const int>& parent,
                 const Array<const double>& coarse, const Array<double>& x) {
  for_each_node(
      "nijimi::solve::prolong", network, KOKKOS_LAMBDA(Count node) {
        if (parent(node) != no_parent) x(node) += coarse(parent(node));
      });
}

// A node with a parent takes its parent's ratio; one without is grounded, or else all alone.
template <class Network>
void inherit_ratio(const Network& network, const Array<const int>& parent,
                   const Array<const double>& coarse, const Array<const double>& b,
                   const Array<double>& x) {
  for_each_node(
      "nijimi::solve::island_ratio", network, KOKKOS_LAMBDA(Count node) {
        const bool is_island = network.ground(node) == 0 && x(node) != 0;
        x(node) = parent(node) != no_parent ? coarse(parent(node))
                  : is_island               ? b(node) / x(node)
                                            : 0;
      });
}

template <class Network>
bool has_lone_islands(const Network& network, const Array<int>& parent) {
  return reduce_cells<Flows>(
             "nijimi::solve::lone_islands", network.cells(),
             KOKKOS_LAMBDA(int i, int j, int k, Flows& count) {
               for (int node = network.first_node({i, j, k});
                    node < network.first_node({i + 1, j, k}); ++node) {
                 if (parent(node) == no_parent && network.ground(node) == 0) count.add(1);
               }
             })
             .net > 0;
}

// Jacobi sweeps with Chebyshev's weights (Adams and others, 2003). The eigenvalues of A over its
// diagonal are at most 2, and those of the errors that the coarser level cannot see are above
// `roughest`.
inline std::vector<double> chebyshev_weights(int sweeps, double roughest) {
  std::vector<double> weights(sweeps);
  for (int n = 0; n < sweeps; ++n) {
    weights[n] =
        2 / (2 + roughest + (2 - roughest) * std::cos(std::numbers::pi * (n + 0.5) / sweeps));
  }
  return weights;
}

// In 3-D, a third sweep of a large level costs more than it saves. A level that is coarsened along
// one axis alone leaves less to smooth.
template <class Network>
std::vector<double> smoothing_for(const LevelSetup<Network>& setup, const Pairing& pairing) {
  if (setup.dimensions < 3) return chebyshev_weights(3, 0.25);
  const bool is_graded = !setup.widths[0].empty();
  const auto cells = static_cast<double>(Box{{}, setup.grid_cells}.count());
  const bool is_large =
      std::is_same_v<Network, GridNetwork<3>> || (!is_graded && cells > setup.iterated_nodes / 3);
  if (is_large && !is_graded && std::ranges::count(pairing.factor, 2) == 1)
    return chebyshev_weights(1, 0.55);
  return chebyshev_weights(is_large ? 2 : 3, 1.0 / 3);
}

// Smooths, corrects from the coarser level, and smooths again: a V-cycle.
template <class Network>
class SmoothedLevel : public Level {
 public:
  // Empties the setup. `nodes` counts those of all the ranks that share it.
  SmoothedLevel(LevelSetup<Network>&& setup, double nodes) : SmoothedLevel(Parts(setup, nodes)) {}

  void cycle() override {
    relax_from_zero(network, weights_[0], b, x);
    smooth(1);
    exchange.run(x);
    if constexpr (NIJIMI_ON_HOST || std::is_same_v<Network, SparseNetwork>) {
      find_residual(network, b, x, spare);
      sum_children(aggregates_, spare, coarser_->b);
    } else {
      restrict_residual(network, aggregates_, b, x, coarser_->b);
    }
    coarser_->cycle();
    add_parents(network, aggregates_.parent, coarser_->x, x);
    smooth(0);
  }

  void divide_on_islands() override {
    sum_children(aggregates_, b, coarser_->b);
    sum_children(aggregates_, x, coarser_->x);
    coarser_->divide_on_islands();
    inherit_ratio(network, aggregates_.parent, coarser_->x, b, x);
  }

  bool has_islands() const override {
    return coarser_->has_islands() || has_lone_islands(network, aggregates_.parent);
  }

  Network network;
  Exchange exchange;
  Array<double> spare;  // free between cycles

 private:
  // Built before the vectors are, so that these do not add to the peak of memory.
  struct Parts {
    Network network;
    Exchange exchange;
    Aggregates aggregates;
    std::unique_ptr<Level> coarser;
    std::vector<double> weights;

    Parts(LevelSetup<Network>& setup, double nodes)
        : network(setup.network), exchange(setup.ranks, setup.links) {
      const Pairing pairing =
          setup.widths[0].empty()
              ? setup.ranks.join(axis_strengths(network)).pairing(setup.grid_cells)
              : pair_narrowest(setup.widths);
      weights = smoothing_for(setup, pairing);
      aggregates = aggregate(network, pairing);
      auto coarse = coarsen(setup, exchange, aggregates, pairing);
      const double kept = static_cast<double>(Box{{}, coarse.grid_cells}.count()) /
                          static_cast<double>(Box{{}, setup.grid_cells}.count());
      setup = {};
      coarser = make_level(std::move(coarse), nodes * std::max(0.75, (1 + kept) / 2));
    }
  };

  explicit SmoothedLevel(Parts parts)
      : Level(parts.network.size()),
        network(parts.network),
        exchange(parts.exchange),
        spare(zeroed_array<double>("nijimi::solve::spare", network.size())),
        aggregates_(parts.aggregates),
        coarser_(std::move(parts.coarser)),
        weights_(parts.weights) {}

  void smooth(std::size_t first_sweep) {
    for (std::size_t sweep = first_sweep; sweep < weights_.size(); ++sweep) {
      exchange.run(x);
      relax(network, weights_[sweep], b, x, spare);
      std::swap(x, spare);
    }
  }

  Aggregates aggregates_;
  std::unique_ptr<Level> coarser_;
  std::vector<double> weights_;
};

}  // namespace nijimi::solve
