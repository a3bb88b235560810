#pragma once

// Aggregation multigrid (see Notay, 2010): chooses the nodes of the next coarser network. Cells
// pair up along the strong axes, by global index. Within such a family, nodes merge only across
// strong edges: a poor conductor never ties two good ones together, which is what stalls plain
// multigrid at high contrast.

#include "base/sum.hpp"
#include "solve/network.hpp"
#include "solve/pairing.hpp"

namespace nijimi::solve {

// A node that is tied to ground far more than to its neighbours needs no coarse correction, and
// has no parent. In an aggregate it would pin down the others.
inline constexpr int no_parent = -1;

struct Aggregates {
  Box cells;
  int count = 0;
  Array<int> cell_start;   // of the coarse network
  Array<int> parent;       // by fine node
  Array<int> child_start;  // by coarse node, and one more
  Array<int> child;
};

// A Pairing, for kernels.
struct DevicePairing {
  Cell factor;
  std::array<Array<const int>, 3> first;

  explicit DevicePairing(const Pairing& pairing) : factor(pairing.factor) {
    for (int axis = 0; axis < 3 && !pairing.first[axis].empty(); ++axis)
      first[axis] = to_device("nijimi::solve::pairing", pairing.first[axis]);
  }

  KOKKOS_INLINE_FUNCTION int first_child(int axis, int coarse) const {
    return first[axis].size() > 0 ? first[axis](coarse) : coarse * factor[axis];
  }
};

// The nodes of the fine cells that make one coarse cell: up to four runs of consecutive nodes.
class Family {
 public:
  template <class Network>
  KOKKOS_INLINE_FUNCTION Family(const Network& network, const Cell& coarse,
                                const DevicePairing& pairing) {
    Box cells;
    for (int axis = 0; axis < 3; ++axis) {
      cells = cells.with_range(axis, pairing.first_child(axis, coarse[axis]),
                               pairing.first_child(axis, coarse[axis] + 1));
    }
    cells = cells.clipped(network.cells());
    for (int run = 0; run < 4; ++run) {
      const int j = cells.lo[1] + run % 2;
      const int k = cells.lo[2] + run / 2;
      if (j >= cells.hi[1] || k >= cells.hi[2]) continue;
      first_[run] = network.first_node({cells.lo[0], j, k});
      end_[run] = network.first_node({cells.hi[0], j, k});
    }
  }

  constexpr bool contains(Count node) const {
    bool found = false;
    for (int run = 0; run < 4; ++run) found |= first_[run] <= node && node < end_[run];
    return found;
  }

  // In increasing order.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(const Visit& visit) const {
    for (int run = 0; run < 4; ++run) {
      for (int node = first_[run]; node < end_[run]; ++node) visit(node);
    }
  }

 private:
  std::array<int, 4> first_{}, end_{};
};

// Disjoint sets of a family's nodes. A set's root is its lowest node.
struct Clusters {
  Array<int> parent;
  Array<float> strongest;  // by root: the strongest edge of any member

  KOKKOS_INLINE_FUNCTION int root(int node) const {
    while (parent(node) != node) node = parent(node) = parent(parent(node));
    return node;
  }

  KOKKOS_INLINE_FUNCTION void merge(int a, int b) const {
    parent(std::max(a, b)) = std::min(a, b);
    strongest(std::min(a, b)) = std::max(strongest(a), strongest(b));
  }

  // Returns the number of clusters, and leaves each node pointing at its root.
  template <class Network>
  KOKKOS_INLINE_FUNCTION int form(const Network& network, const Family& family) const {
    constexpr float strong = 0.1F;
    family.visit([&](int node) {
      float most = 0;
      network.visit_edges(
          node, [&](Count, float conductance, int) { most = std::max(most, conductance); });
      strongest(node) = most;
      const bool is_pinned = diagonal(network, node) <= 1.125 * network.ground(node);
      parent(node) = is_pinned ? int{no_parent} : node;
    });
    family.visit([&](int node) {
      network.visit_edges(node, [&](Count other, float conductance, int) {
        if (other < node || conductance == 0 || !family.contains(other)) return;
        if (parent(node) == no_parent || parent(other) == no_parent) return;
        const int a = root(node);
        const int b = root(static_cast<int>(other));
        if (a != b && conductance >= strong * std::min(strongest(a), strongest(b))) merge(a, b);
      });
    });
    int count = 0;
    family.visit([&](int node) {
      if (parent(node) == no_parent) return;
      parent(node) = root(node);
      count += parent(node) == node ? 1 : 0;
    });
    return count;
  }
};

template <class Network>
Aggregates aggregate(const Network& network, const Pairing& on_host) {
  const Box cells = on_host.coarse(network.cells());
  const DevicePairing pairing(on_host);
  const auto parent = uninitialised_array<int>("nijimi::solve::parent", network.size());
  fill(parent, int{no_parent});
  const auto cell_start = zeroed_array<int>("nijimi::solve::cell_start", cells.count() + 1);
  {
    const Clusters clusters{parent,
                            uninitialised_array<float>("nijimi::solve::strongest", network.size())};
    for_each_index(
        "nijimi::solve::cluster", cells.count(), KOKKOS_LAMBDA(Count n) {
          cell_start(n) = clusters.form(network, Family(network, cells.cell_at(n), pairing));
        });
  }
  const int count = counts_to_starts(cell_start);

  const auto child_start = zeroed_array<int>("nijimi::solve::child_start", count + 1);
  for_each_index(
      "nijimi::solve::number", cells.count(), KOKKOS_LAMBDA(Count n) {
        int next = cell_start(n);
        Family(network, cells.cell_at(n), pairing).visit([&](int node) {
          if (parent(node) == no_parent) return;
          parent(node) = parent(node) == node ? next++ : parent(parent(node));
          ++child_start(parent(node));
        });
      });

  const auto child =
      uninitialised_array<int>("nijimi::solve::child", counts_to_starts(child_start));
  const auto listed = zeroed_array<int>("nijimi::solve::listed", count);
  for_each_index(
      "nijimi::solve::list_children", cells.count(), KOKKOS_LAMBDA(Count n) {
        Family(network, cells.cell_at(n), pairing).visit([&](int node) {
          const int own = parent(node);
          if (own != no_parent) child(child_start(own) + listed(own)++) = node;
        });
      });
  return {cells, count, cell_start, parent, child_start, child};
}

// The mean conductance along each axis.
struct AxisStrengths {
  std::array<double, 3> sum{};
  std::array<double, 3> edges{};

  constexpr void join(const AxisStrengths& other) {
    for (int axis = 0; axis < 3; ++axis) {
      sum[axis] += other.sum[axis];
      edges[axis] += other.edges[axis];
    }
  }

  Pairing pairing(const Cell& grid_cells) const {
    Point mean{};
    for (int axis = 0; axis < 3; ++axis) {
      if (grid_cells[axis] > 1 && edges[axis] > 0) mean[axis] = sum[axis] / edges[axis];
    }
    return pair_strong_axes(mean);
  }
};

template <class Network>
AxisStrengths axis_strengths(const Network& network) {
  return reduce_cells<AxisStrengths>(
      "nijimi::solve::strengths", network.cells(),
      KOKKOS_LAMBDA(int i, int j, int k, AxisStrengths& total) {
        for (int node = network.first_node({i, j, k}); node < network.first_node({i + 1, j, k});
             ++node) {
          network.visit_edges(node, [&](Count, double conductance, int axis) {
            total.sum[axis] += conductance;
            total.edges[axis] += conductance > 0 ? 1 : 0;
          });
        }
      });
}

}  // namespace nijimi::solve
