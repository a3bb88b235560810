#pragma once

// The systems that solve/ knows: networks of nodes, with a conductance on each edge and one from
// each node to ground.  (A x)ᵢ = groundᵢ xᵢ + Σⱼ gᵢⱼ (xᵢ − xⱼ).
// In this form a conductance that is rounded, here to single precision, still conserves.
//
// Both kinds of network sort their nodes into the cells of a grid, in the order of Box::position.
// After a rank's own nodes come its ghosts: copies of other ranks' nodes.

#include "grid/field.hpp"

namespace nijimi::solve {

// The ground split by what a coarser grid does to it. Needed only while coarsening.
struct GroundParts {
  std::array<Array<float>, 3> through_faces;  // by axis: weakens with distance, like an edge
  Array<float> by_volume;                     // simply adds up

  GroundParts() = default;
  GroundParts(Count nodes, int dimensions)
      : by_volume(zeroed_array<float>("nijimi::solve::ground", nodes)) {
    for (int axis = 0; axis < dimensions; ++axis) {
      through_faces[axis] = zeroed_array<float>("nijimi::solve::ground_part", nodes);
    }
  }
};

struct Product {
  double value;     // (A x)ᵢ
  double diagonal;  // Aᵢᵢ

  constexpr void add_edge(double conductance, double difference) {
    value += conductance * difference;
    diagonal += conductance;
  }
};

// The finest network: a node for each cell, at the cell's offset. No matrix is assembled.
template <int Dimensions>
struct GridNetwork {
  Layout layout;
  std::array<Array<const float>, 3> forward;  // by axis, the conductance to the next cell
  Array<const float> ground;

  Count size() const { return layout.size; }
  constexpr Box cells() const { return layout.block; }
  constexpr int first_node(const Cell& cell) const { return static_cast<int>(layout.offset(cell)); }

  // Calls visit(neighbour, conductance, axis).
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit_edges(Count node, const Visit& visit) const {
    const auto along = [&](int axis, Count stride) {
      visit(node - stride, forward[axis](node - stride), axis);
      visit(node + stride, forward[axis](node), axis);
    };
    along(0, 1);
    if constexpr (Dimensions > 1) along(1, layout.stride[1]);
    if constexpr (Dimensions > 2) along(2, layout.stride[2]);
  }
};

// A coarse network, in compressed rows. A cell has as many nodes as it has separate parts.
struct SparseNetwork {
  Box box;
  int nodes = 0;
  int ghosts = 0;
  Array<int> cell_start;  // by cell, and one more
  Array<int> edge_start;  // by node, and one more
  Array<int> neighbour;
  Array<float> conductance;
  Array<std::uint8_t> axis;
  Array<float> ground;

  Count size() const { return Count{nodes} + ghosts; }
  constexpr Box cells() const { return box; }
  KOKKOS_INLINE_FUNCTION int first_node(const Cell& cell) const {
    return cell_start(box.position(cell));
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit_edges(Count node, const Visit& visit) const {
    for (int edge = edge_start(node); edge < edge_start(node + 1); ++edge) {
      visit(neighbour(edge), conductance(edge), axis(edge));
    }
  }
};

template <class Network>
KOKKOS_FORCEINLINE_FUNCTION Product multiply(const Network& network, const Array<const double>& x,
                                             Count node) {
  const double own = x(node);
  Product product{network.ground(node) * own, network.ground(node)};
  network.visit_edges(node, [&](Count neighbour, double conductance, int /*axis*/) {
    product.add_edge(conductance, own - x(neighbour));
  });
  return product;
}

#if !NIJIMI_ON_HOST
// A GPU asks for a usual node's edges all at once, rather than wait for each in turn.
KOKKOS_FORCEINLINE_FUNCTION Product multiply(const SparseNetwork& network,
                                             const Array<const double>& x, Count node) {
  constexpr int batch = 6;
  const double own = x(node);
  Product product{network.ground(node) * own, network.ground(node)};
  const int end = network.edge_start(node + 1);
  for (int first = network.edge_start(node); first < end; first += batch) {
    for (int n = 0; n < batch; ++n) {
      const int edge = std::min(first + n, end - 1);
      const float conductance = network.conductance(edge);
      product.add_edge(first + n < end ? conductance : 0, own - x(network.neighbour(edge)));
    }
  }
  return product;
}
#endif

template <class Network>
KOKKOS_FORCEINLINE_FUNCTION double diagonal(const Network& network, Count node) {
  double sum = network.ground(node);
  network.visit_edges(
      node, [&](Count /*neighbour*/, double conductance, int /*axis*/) { sum += conductance; });
  return sum;
}

// Calls body(node) for each of the rank's own nodes.
template <int Dimensions, class Body>
void for_each_node(const char* label, const GridNetwork<Dimensions>& network, const Body& body) {
  const Layout layout = network.layout;
  for_each_cell(
      label, layout.block, KOKKOS_LAMBDA(int i, int j, int k) { body(layout.offset(i, j, k)); });
}

template <class Body>
void for_each_node(const char* label, const SparseNetwork& network, const Body& body) {
  for_each_index(label, network.nodes, body);
}

}  // namespace nijimi::solve
