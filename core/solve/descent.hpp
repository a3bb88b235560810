#pragma once

#include <KokkosBlas1_axpby.hpp>
#include <optional>

#include "solve/smoothed_level.hpp"

#if NIJIMI_ON_CUDA
#include "parallel/cuda_sum.hpp"
#endif

namespace nijimi::solve {

// Sums what body(node, total) adds for each of the rank's own nodes.
template <class Total, int Dimensions, class Body>
Total sum_nodes(const char* label, const GridNetwork<Dimensions>& network,
                [[maybe_unused]] Array<double>& scratch, const Body& body) {
  const Layout layout = network.layout;
  const auto add_cell = KOKKOS_LAMBDA(int i, int j, int k, Total& total) {
    body(layout.offset(i, j, k), total);
  };
#if NIJIMI_ON_CUDA
  return gpu::sum_cells<Total>(label, layout.block, scratch, add_cell);
#else
  return reduce_cells<Total>(label, layout.block, add_cell);
#endif
}

template <class Total, class Body>
Total sum_nodes(const char* label, const SparseNetwork& network, Array<double>& /*scratch*/,
                const Body& body) {
  return reduce_indices<Total>(label, network.nodes, body);
}

// Of a suggested direction z, the last direction d and the residual r.
struct InnerProducts {
  double z_r = 0, z_a_z = 0, d_a_z = 0, r_r = 0;

  constexpr void join(const InnerProducts& other) {
    z_r += other.z_r;
    z_a_z += other.z_a_z;
    d_a_z += other.d_a_z;
    r_r += other.r_r;
  }
};

template <class Network>
InnerProducts inner_products(const Network& network, const Array<const double>& z,
                             const Array<const double>& d, const Array<const double>& r,
                             Array<double>& scratch) {
  return sum_nodes<InnerProducts>(
      "nijimi::solve::products", network, scratch,
      KOKKOS_LAMBDA(Count node, InnerProducts & total) {
        const double a_z = multiply(network, z, node).value;
        total.join({z(node) * r(node), z(node) * a_z, d(node) * a_z, r(node) * r(node)});
      });
}

// Moves u along a direction, in units of `unit`, and returns the moments of the new residual.
template <class Network>
Moments descend(const Network& network, double length, double unit, const Array<const double>& d,
                const Array<double>& u, const Array<double>& r, Array<double>& scratch) {
  return sum_nodes<Moments>(
      "nijimi::solve::descend", network, scratch, KOKKOS_LAMBDA(Count node, Moments & total) {
        const double left = r(node) - length * multiply(network, d, node).value;
        u(node) += unit * length * d(node);
        total.add(r(node) = left);
      });
}

// Flexible conjugate gradients (Notay, 2000) on one level, whose b is the residual. Products with A
// are formed where they are used, which moves fewer bytes than keeping them would.
template <class Network>
class Descent {
 public:
  struct Step {
    double norm_before;
    Moments left;
  };

  Descent(SmoothedLevel<Network>& level, const Communicator& ranks)
      : level_(level),
        ranks_(ranks),
        direction_(zeroed_array<double>("nijimi::solve::direction", level.network.size())) {}

  // Along the level's x: as it is if this is the first step, and else made conjugate to the last.
  // It takes none if nothing is left but round-off.
  std::optional<Step> step(bool is_first, double unit, const Array<double>& u) {
    level_.exchange.run(level_.x);
    const InnerProducts own =
        inner_products(level_.network, level_.x, direction_, level_.b, scratch_);
    const auto [z_r, z_a_z, d_a_z, r_r] = sum<4>({own.z_r, own.z_a_z, own.d_a_z, own.r_r});
    const double overlap = is_first ? 0 : d_a_z / curvature_;
    curvature_ = z_a_z - overlap * d_a_z;
    if (!(z_r != 0 && curvature_ > 1e-12 * z_a_z)) return std::nullopt;
    if (is_first) {
      std::swap(level_.x, direction_);
    } else {
      KokkosBlas::axpby(1.0, level_.x, -overlap, direction_);
    }
    const Moments left =
        descend(level_.network, z_r / curvature_, unit, direction_, u, level_.b, scratch_);
    const auto [total, squares] = sum<2>({left.sum, left.squares});
    return Step{std::sqrt(r_r), {total, squares}};
  }

 private:
  template <std::size_t Size>
  std::array<double, Size> sum(std::array<double, Size> own) const {
    ranks_.sum(own);
    return own;
  }

  SmoothedLevel<Network>& level_;
  Communicator ranks_;
  Array<double> direction_, scratch_;
  double curvature_ = 0;  // of the last direction: d · A d
};

}  // namespace nijimi::solve
