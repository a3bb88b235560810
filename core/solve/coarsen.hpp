#pragma once

// Builds the network between aggregates. A coarse edge is the sum of the fine edges that it
// replaces (the Galerkin product), in series with half of the way through each of its two nodes.
// Without that the coarse network would be twice too stiff at every level.

#include <unordered_map>

#include "ranks/communicator.hpp"
#include "ranks/exchange.hpp"
#include "solve/aggregate.hpp"

namespace nijimi::solve {

// A network with what it takes to coarsen it.
template <class Network>
struct LevelSetup {
  Network network;
  GroundParts ground;
  std::vector<Link> links;
  Cell grid_cells{};  // of the whole grid at this level
  int dimensions = 0;
  Communicator ranks{};  // that share it
  Widths widths{};
  double iterated_nodes = 0;  // of the nearest finer level that has conjugate gradients
};

// Gives the parents of other ranks' nodes places as ghosts, and returns the links that fill them.
// Both ends of a link see the same parents in the same order, so they agree without a message.
inline std::vector<Link> link_parents(const Communicator& ranks, const std::vector<Link>& links,
                                      const Exchange& exchange, const Aggregates& aggregates,
                                      int& ghosts) {
  exchange.run(aggregates.parent);
  std::vector<Link> coarse_links;
  for (const Link& link : links) {
    if (link.peer == ranks.index()) continue;
    Link& coarse =
        coarse_links.emplace_back(Link{link.peer, link.send_tag, link.receive_tag, {}, {}});
    std::unordered_map<int, int> place;
    for (const int parent : pick(aggregates.parent, link.send)) {
      if (parent != no_parent && place.emplace(parent, 0).second) coarse.send.push_back(parent);
    }
    place.clear();
    std::vector<int> parents = pick(aggregates.parent, link.receive);
    for (int& parent : parents) {
      if (parent == no_parent) continue;
      const auto [entry, is_new] = place.emplace(parent, aggregates.count + ghosts);
      if (is_new) coarse.receive.push_back(aggregates.count + ghosts++);
      parent = entry->second;
    }
    put(parents, link.receive, aggregates.parent);
  }
  return coarse_links;
}

struct CoarseEdge {
  int neighbour;
  int axis;
  double conductance;
};

// Calls visit(edge) for each neighbour of a coarse node, in increasing order. It collects them a
// batch at a time, so that a node can have any number and needs no memory of its own.
template <class Network, class Visit>
KOKKOS_INLINE_FUNCTION void visit_coarse_edges(const Network& network, const Aggregates& aggregates,
                                               int node, const Visit& visit) {
  constexpr int batch = 24;
  CoarseEdge edges[batch];
  for (int done = no_parent, count = batch; count == batch;
       done = count > 0 ? edges[count - 1].neighbour : 0) {
    count = 0;
    for (int n = aggregates.child_start(node); n < aggregates.child_start(node + 1); ++n) {
      network.visit_edges(aggregates.child(n), [&](Count other, float conductance, int axis) {
        const int neighbour = aggregates.parent(other);
        if (conductance == 0 || neighbour == node || neighbour <= done) return;
        int place = 0;
        while (place < count && edges[place].neighbour < neighbour) ++place;
        if (place == batch) return;
        if (place == count || edges[place].neighbour != neighbour) {
          count = std::min(count + 1, int{batch});
          for (int later = count - 1; later > place; --later) edges[later] = edges[later - 1];
          edges[place] = {neighbour, axis, 0};
        }
        edges[place].conductance += conductance;
        edges[place].axis = std::min(edges[place].axis, axis);
      });
    }
    for (int n = 0; n < count; ++n) visit(edges[n]);
  }
}

// Capped at double the resistance, so that a weak interior cannot cut a node off.
constexpr double in_series(double conductance, double resistance) {
  return conductance / (1 + std::min(conductance * resistance, 1.0));
}

template <class Network>
LevelSetup<SparseNetwork> coarsen(const LevelSetup<Network>& fine, const Exchange& fine_exchange,
                                  const Aggregates& aggregates, const Pairing& pairing) {
  LevelSetup<SparseNetwork> setup{
      {}, GroundParts(aggregates.count, fine.dimensions), {}, {}, fine.dimensions, fine.ranks};
  setup.grid_cells = pairing.coarse(Box{{}, fine.grid_cells}).hi;
  setup.widths = pairing.coarse(fine.widths);
  setup.iterated_nodes = fine.iterated_nodes;
  SparseNetwork coarse;
  coarse.box = aggregates.cells;
  coarse.nodes = aggregates.count;
  coarse.cell_start = aggregates.cell_start;
  setup.links = link_parents(fine.ranks, fine.links, fine_exchange, aggregates, coarse.ghosts);
  coarse.ground = uninitialised_array<float>("nijimi::solve::ground", coarse.nodes);
  coarse.edge_start = zeroed_array<int>("nijimi::solve::edge_start", coarse.nodes + 1);

  const int dimensions = fine.dimensions;
  const Network network = fine.network;
  const GroundParts fine_ground = fine.ground;
  const GroundParts ground = setup.ground;
  std::array<Array<float>, 3> half_way;  // the resistance from a node's middle to its children's
  for (int axis = 0; axis < dimensions; ++axis)
    half_way[axis] = zeroed_array<float>("nijimi::solve::half_way", coarse.size());

  for_each_index(
      "nijimi::solve::coarse_nodes", coarse.nodes, KOKKOS_LAMBDA(Count node) {
        Point inside{};
        Point through_faces{};
        double total = 0;
        for (int n = aggregates.child_start(node); n < aggregates.child_start(node + 1); ++n) {
          const int child = aggregates.child(n);
          network.visit_edges(child, [&](Count other, float conductance, int axis) {
            if (aggregates.parent(other) == node)
              inside[axis] += conductance;  // met from both ends
            if (aggregates.parent(other) == no_parent) through_faces[axis] += conductance;
          });
          for (int axis = 0; axis < dimensions; ++axis)
            through_faces[axis] += fine_ground.through_faces[axis](child);
          total += fine_ground.by_volume(child);
        }
        ground.by_volume(node) = static_cast<float>(total);
        for (int axis = 0; axis < dimensions; ++axis) {
          const double resistance = inside[axis] > 0 ? 1 / inside[axis] : 0;
          half_way[axis](node) = static_cast<float>(resistance);
          ground.through_faces[axis](node) =
              static_cast<float>(in_series(through_faces[axis], resistance));
          total += ground.through_faces[axis](node);
        }
        coarse.ground(node) = static_cast<float>(total);
        visit_coarse_edges(network, aggregates, static_cast<int>(node),
                           [&](const CoarseEdge&) { ++coarse.edge_start(node); });
      });

  const Exchange exchange(setup.ranks, setup.links);
  for (int axis = 0; axis < dimensions; ++axis) exchange.run(half_way[axis]);
  const int edges = counts_to_starts(coarse.edge_start);
  coarse.neighbour = uninitialised_array<int>("nijimi::solve::neighbour", edges);
  coarse.conductance = uninitialised_array<float>("nijimi::solve::conductance", edges);
  coarse.axis = uninitialised_array<std::uint8_t>("nijimi::solve::axis", edges);
  for_each_index(
      "nijimi::solve::coarse_edges", coarse.nodes, KOKKOS_LAMBDA(Count node) {
        int next = coarse.edge_start(node);
        visit_coarse_edges(network, aggregates, static_cast<int>(node),
                           [&](const CoarseEdge& edge) {
                             const double resistance =
                                 half_way[edge.axis](node) + half_way[edge.axis](edge.neighbour);
                             coarse.neighbour(next) = edge.neighbour;
                             coarse.conductance(next) =
                                 static_cast<float>(in_series(edge.conductance, resistance));
                             coarse.axis(next++) = edge.axis;
                           });
      });
  setup.network = coarse;
  return setup;
}

}  // namespace nijimi::solve
