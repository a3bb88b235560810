#pragma once

#include <memory>
#include <optional>

#include "grid/local_grid.hpp"
#include "solve/network.hpp"

namespace nijimi::solve {

// A network on a rank's block. The conductances include those from the halo into the block.
struct GridSystem {
  static constexpr Count most_cells = 1'000'000'000;  // per rank: nodes and edges are 32-bit

  std::array<Array<const float>, 3> forward;
  GroundParts ground;
  Point conductivity{1, 1, 1};  // what is typical along each axis, which steers a graded grid
};

struct Tolerance {
  double norm;  // of the residual
  double sum;   // of its entries
};

// Conjugate gradients (Hestenes and Stiefel, 1952), preconditioned by multigrid. Vectors have the
// layout of the block's fields.
class Solver {
 public:
  explicit Solver(const Communicator& all) : ranks(all) {}
  virtual ~Solver() = default;

  // The caller sets its cells, and leaves its halo 0.
  virtual const Array<double>& residual() const = 0;

  // Adds A⁻¹ residual, times `unit`, to u until the tolerance or the limit is reached. Returns the
  // iterations. The halo of u must be filled again afterwards.
  virtual int improve(const Array<double>& u, const Tolerance& tolerance, int most_iterations,
                      double unit = 1) = 0;

  // Adds to u the multiple of `weights` that helps most, and leaves the residual that remains.
  virtual void follow_weights(const Array<double>& u, double unit) = 0;
  // Raises or lowers all of u alike, so that the residual sums to 0. Returns its norm, if u moved.
  virtual std::optional<double> balance(const Array<double>& u, double unit) = 0;

  // An island is a connected part with no ground.
  virtual bool has_islands() const = 0;

  // Sets `weights` to Σ residual / Σ weights on each island, and to 0 elsewhere.
  virtual const Array<double>& weights() const = 0;
  virtual void divide_on_islands() = 0;

  const Communicator ranks;
};

std::unique_ptr<Solver> make_solver(const LocalGrid& local, GridSystem&& system);

}  // namespace nijimi::solve
