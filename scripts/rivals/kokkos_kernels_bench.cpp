// Times the solver's own vector and sparse kernels against the same work by Kokkos Kernels, on a
// cube of equal conductances and its first coarse level.  kokkos_kernels_bench [SIZE]

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_mult.hpp>
#include <KokkosBlas1_sum.hpp>

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <iostream>

#include "bench/timing.hpp"
#include "ranks/runtime.hpp"
#include "solve/descent.hpp"

namespace nijimi::solve {
namespace {

using Matrix = KokkosSparse::CrsMatrix<double, int, Device, void, int>;
using Work = std::function<void()>;

void compare(const std::string& name, const Work& own, const Work& library) {
  const auto seconds = [](const Work& work) { return bench::time_repeats({}, 21, work).seconds; };
  const double own_seconds = seconds(own);
  std::cout << name << ".LIBRARY_OVER_OWN=" << brief(seconds(library) / own_seconds) << std::endl;
}

template <class T>
Array<T> filled(Count size, T value) {
  auto array = uninitialised_array<T>("nijimi::bench::array", size);
  fill(array, value);
  return array;
}

// row(n, add) calls add(column, value) for each entry of row n.
template <class Row>
Matrix matrix_of(Count rows, Count columns, const Row& row) {
  std::vector<int> starts{0};
  std::vector<int> places;
  std::vector<double> values;
  for (int n = 0; n < rows; ++n) {
    row(n, [&](int column, double value) {
      places.push_back(column);
      values.push_back(value);
    });
    starts.push_back(static_cast<int>(places.size()));
  }
  const char* label = "nijimi::bench::matrix";
  return {label,
          static_cast<int>(rows),
          static_cast<int>(columns),
          starts.back(),
          to_device(label, values),
          to_device(label, starts),
          to_device(label, places)};
}

// y = αAx + βy. The analyser reports a member that Kokkos Kernels 3.4 copies but never uses.
void spmv(double alpha, const Matrix& matrix, const Array<double>& x, double beta,
          const Array<double>& y) {
#ifndef __clang_analyzer__
  KokkosSparse::spmv("N", alpha, matrix, x, beta, y);
#endif
}

// The library has no stencil, so it starts from a product that this makes.
void multiply_into(const GridNetwork<3>& network, const Array<const double>& x,
                   const Array<double>& product) {
  for_each_node(
      "nijimi::bench::multiply", network,
      KOKKOS_LAMBDA(Count node) { product(node) = multiply(network, x, node).value; });
}

void compare_vectors(const GridNetwork<3>& network) {
  const auto vector = [&] { return filled(network.size(), 1.5); };
  const auto u = vector();
  const auto residual = vector();
  const auto direction = vector();
  const auto product = vector();
  Array<double> scratch;
  compare(
      "PRODUCTS", [&] { inner_products(network, u, direction, residual, scratch); },
      [&] {
        multiply_into(network, u, product);
        KokkosBlas::dot(u, residual);
        KokkosBlas::dot(u, product);
        KokkosBlas::dot(direction, product);
      });
  compare(
      "DESCEND", [&] { descend(network, 0.01, 1, direction, u, residual, scratch); },
      [&] {
        KokkosBlas::axpby(1.0, u, 0.01, product);  // which makes it the direction's product
        KokkosBlas::axpy(0.01, direction, u);
        KokkosBlas::axpy(-0.01, product, residual);
        KokkosBlas::sum(residual);
        KokkosBlas::dot(residual, residual);
      });
}

void compare_transfers(const GridNetwork<3>& network, const Aggregates& aggregates) {
  const auto fine = filled(network.size(), 1.5);
  const auto coarse = filled(aggregates.count, 1.5);
  const auto start = to_host(aggregates.child_start);
  const auto child = to_host(aggregates.child);
  const auto parent = to_host(aggregates.parent);
  const Matrix down = matrix_of(aggregates.count, network.size(), [&](int node, const auto& add) {
    for (int n = start[node]; n < start[node + 1]; ++n) add(child[n], 1);
  });
  const Matrix up = matrix_of(network.size(), aggregates.count, [&](int node, const auto& add) {
    if (parent[node] != no_parent) add(parent[node], 1);
  });
  compare(
      "RESTRICT", [&] { sum_children(aggregates, fine, coarse); },
      [&] { spmv(1.0, down, fine, 0.0, coarse); });
  compare(
      "PROLONG", [&] { add_parents(network, aggregates.parent, coarse, fine); },
      [&] { spmv(1.0, up, coarse, 1.0, fine); });
}

// The matrix is in double precision: in single, its rows would not sum to the ground.
void compare_coarse_level(const SparseNetwork& network) {
  const auto start = to_host(network.edge_start);
  const auto neighbour = to_host(network.neighbour);
  const auto conductance = to_host(network.conductance);
  const Matrix matrix = matrix_of(network.nodes, network.nodes, [&](int node, const auto& add) {
    double sum = 0;
    for (int n = start[node]; n < start[node + 1]; ++n) {
      add(neighbour[n], -conductance[n]);
      sum += conductance[n];
    }
    add(node, sum);
  });
  const auto vector = [&] { return filled(network.size(), 1.5); };
  const auto b = vector();
  const auto x = vector();
  const auto next = vector();
  const auto per_diagonal = vector();
  const auto library_residual = [&] {
    KokkosBlas::axpby(1.0, b, 0.0, next);
    spmv(-1.0, matrix, x, 1.0, next);
  };
  compare(
      "COARSE_RESIDUAL", [&] { find_residual(network, b, x, next); }, library_residual);
  compare(
      "COARSE_SWEEP", [&] { relax(network, 1e-9, b, x, next); },
      [&] {
        library_residual();
        KokkosBlas::mult(1.0, x, 1e-9, per_diagonal, next);
      });
}

void compare_all(int size) {
  Grid grid;
  grid.dimensions = 3;
  grid.cells = {size, size, size};
  const Layout layout(Partition(grid, 1, 0), {});
  const auto ones = filled(layout.size, 1.0F);
  const GridNetwork<3> network{layout, {ones, ones, ones}, filled(layout.size, 0.0F)};
  const Aggregates aggregates = aggregate(network, {{2, 2, 2}});
  compare_vectors(network);
  compare_transfers(network, aggregates);
  const LevelSetup<GridNetwork<3>> fine{network, GroundParts(layout.size, 3), {}, grid.cells, 3};
  compare_coarse_level(coarsen(fine, {}, aggregates, {{2, 2, 2}}).network);
}

}  // namespace
}  // namespace nijimi::solve

// NOLINTNEXTLINE(bugprone-exception-escape): the message of an uncaught one is all that is wanted.
int main(int count, char** arguments) {
  const nijimi::Runtime runtime(nijimi::Communicator{});
  nijimi::solve::compare_all(count > 1               ? std::stoi(arguments[1])
                             : nijimi::runs_on_gpu() ? 384
                                                     : 192);
}
