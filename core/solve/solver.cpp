#include "solve/solver.hpp"

#include "base/heartbeat.hpp"
#include "grid/halo.hpp"
#include "parallel/device.hpp"
#include "solve/descent.hpp"

namespace nijimi::solve {
namespace {

template <class Network>
void mark_connected(const Network& network, const Array<double>& x) {
  for_each_node(
      "nijimi::solve::mark_connected", network,
      KOKKOS_LAMBDA(Count node) { x(node) = diagonal(network, node) > 0 ? 1 : 0; });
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
                    widths_of(local.grid(), system.conductivity),
                    static_cast<double>(local.grid().box().count())},
                   static_cast<double>(local.grid().box().count())),
        descent_(multigrid_, local.ranks) {}

  const Array<double>& residual() const override { return multigrid_.b; }
  const Array<double>& weights() const override { return multigrid_.x; }
  bool has_islands() const override { return ranks.max(multigrid_.has_islands() ? 1 : 0) > 0; }
  void divide_on_islands() override { multigrid_.divide_on_islands(); }

  int improve(const Array<double>& u, const Tolerance& tolerance, int most_iterations,
              double unit) override {
    const ProfileRegion region("nijimi::solve::iterate");

    for (int iteration = 1; iteration <= most_iterations; ++iteration) {
      Heartbeat::beat();
      multigrid_.cycle();
      const auto step = descent_.step(iteration == 1, unit, u);
      if (!step) return iteration;
      const Moments& left = step->left;
      if (left.norm() <= tolerance.norm && std::abs(left.sum) <= tolerance.sum) return iteration;
      // Rounding gives islands a residual that nothing removes; going on would only amplify it.
      if (left.norm() <= 1e-4 * tolerance.norm) return iteration;
    }
    return most_iterations;
  }

  void follow_weights(const Array<double>& u, double unit) override {
    descent_.step(true, unit, u);
  }

  std::optional<double> balance(const Array<double>& u, double unit) override {
    mark_connected(multigrid_.network, multigrid_.x);
    const auto step = descent_.step(true, unit, u);
    return step ? std::optional(step->left.norm()) : std::nullopt;
  }

 private:
  SmoothedLevel<Network> multigrid_;
  Descent<Network> descent_;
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
