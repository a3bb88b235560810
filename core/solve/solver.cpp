#include "solve/solver.hpp"

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>

#include "grid/halo.hpp"
#include "parallel/device.hpp"
#include "solve/descend.hpp"
#include "solve/smoothed_level.hpp"

namespace nijimi::solve {
namespace {

template <class Network>
void apply(const Network& network, const Array<const double>& x, const Array<double>& product) {
  for_each_node(
      "nijimi::solve::apply", network,
      KOKKOS_LAMBDA(Count node) { product(node) = multiply(network, x, node).value; });
}

Array<float> total_ground(const GroundParts& parts, int dimensions) {
  auto total = uninitialised_array<float>("nijimi::solve::ground", std::ssize(parts.by_volume));
  for_each_index(
      "nijimi::solve::total_ground", std::ssize(total), KOKKOS_LAMBDA(Count node) {
        total(node) = parts.by_volume(node);
        for (int axis = 0; axis < dimensions; ++axis)
          total(node) += parts.through_faces[axis](node);
      });
  return total;
}

template <int Dimensions>
class ConjugateGradients : public Solver {
  using Network = GridNetwork<Dimensions>;

 public:
  ConjugateGradients(const LocalGrid& local, GridSystem&& system)
      : Solver(local.ranks),
        multigrid_({Network{local.layout, system.forward, total_ground(system.ground, Dimensions)},
                    std::exchange(system.ground, {}), halo_links(local, {.wall_width = 0}),
                    local.grid().cells, Dimensions, local.ranks,
                    widths_of(local.grid(), system.conductivity)},
                   static_cast<double>(local.grid().box().count())),
        direction_(zeroed_array<double>("nijimi::solve::direction", local.layout.size)) {}

  const Array<double>& residual() const override { return multigrid_.b; }
  const Array<double>& weights() const override { return multigrid_.x; }
  bool has_islands() const override { return ranks.max(multigrid_.has_islands() ? 1 : 0) > 0; }
  void divide_on_islands() override { multigrid_.divide_on_islands(); }

  int improve(const Array<double>& u, const Tolerance& tolerance, int most_iterations,
              double unit) override {
    const ProfileRegion region("nijimi::solve::iterate");

    double last_energy = 0;
    for (int iteration = 1; iteration <= most_iterations; ++iteration) {
      multigrid_.cycle();
      const double energy = ranks.sum(KokkosBlas::dot(residual(), multigrid_.x));
      KokkosBlas::axpby(1.0, multigrid_.x, iteration == 1 ? 0.0 : energy / last_energy, direction_);
      last_energy = energy;

      multigrid_.exchange.run(direction_);
      apply(multigrid_.network, direction_, multigrid_.spare);
      multigrid_.exchange.clear_copies(multigrid_.spare);
      const double curvature = ranks.sum(KokkosBlas::dot(direction_, multigrid_.spare));
      if (!(energy > 0 && curvature > 0)) return iteration;  // nothing is left but round-off

      const Moments left = descend(energy / curvature, unit, u);
      if (left.norm() <= tolerance.norm && std::abs(left.sum) <= tolerance.sum) return iteration;
      // Rounding gives islands a residual that nothing removes; going on would only amplify it.
      if (left.norm() <= 1e-4 * tolerance.norm) return iteration;
    }
    return most_iterations;
  }

 private:
  // Kokkos Kernels is the faster on a GPU, and far the slower on a CPU.
  Moments descend(double length, double unit, const Array<double>& u) const {
#if NIJIMI_ON_HOST
    const Moments own = descend_in_one_pass(multigrid_.network.layout, length, unit, direction_,
                                            multigrid_.spare, u, residual());
#else
    const Moments own =
        descend_by_library(length, unit, direction_, multigrid_.spare, u, residual());
#endif
    std::array sums{own.sum, own.squares};
    ranks.sum(sums);
    return {sums[0], sums[1]};
  }

  SmoothedLevel<Network> multigrid_;
  Array<double> direction_;
};

}  // namespace

std::unique_ptr<Solver> make_solver(const LocalGrid& local, GridSystem&& system) {
  const int dimensions = local.grid().dimensions;
  const ProfileRegion region("nijimi::solve::set_up");
  if (dimensions == 1) return std::make_unique<ConjugateGradients<1>>(local, std::move(system));
  if (dimensions == 2) return std::make_unique<ConjugateGradients<2>>(local, std::move(system));
  return std::make_unique<ConjugateGradients<3>>(local, std::move(system));
}

}  // namespace nijimi::solve
