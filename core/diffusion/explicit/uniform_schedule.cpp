#include "diffusion/explicit/reference_pass.hpp"
#include "diffusion/explicit/schedule.hpp"

#include "diffusion/tuned/uniform_blocking.hpp"

namespace nijimi::diffusion {
namespace {

// The conductance between two cells, per volume.
double conductance(const DiffusionCase& problem, int axis) {
  const double spacing = problem.grid.spacing(axis);
  return problem.materials[0].conductivity[axis] / (spacing * spacing);
}

// The ghost that makes a cell-to-cell flow equal the side's flow.
template <class Real>
Wall<Real> wall_at(const DiffusionCase& problem, int side, double reference) {
  const BoundaryCondition& boundary = problem.sides[side];
  if (boundary.is_insulated()) return {};
  const double cell_to_cell =
      problem.materials[0].conductivity[axis_of(side)] / problem.grid.spacing(axis_of(side));
  FaceCondition condition = face_condition_of(boundary, problem);
  condition.flux = boundary.flux.constant;
  const FaceFlux flux = condition.through(2 * cell_to_cell, 0);
  const auto a = static_cast<Real>(1 - flux.slope / cell_to_cell);
  const double outside = boundary.outside.constant - reference;
  return {a, static_cast<Real>((1.0 - a) * outside + flux.inflow / cell_to_cell)};
}

template <class Update>
class UniformSchedule : public Schedule<typename Update::Real> {
  using Real = typename Update::Real;
  using Pass = typename Schedule<Real>::Pass;

 public:
  UniformSchedule(const Physics& physics, bool is_blocked)
      : Schedule<Real>(side_count),
        case_(physics.problem),
        is_blocked_(is_blocked),
        pass_{this->tally, case_.grid.walled_box()} {
    for (int side = 0; side < side_count; ++side)
      pass_.walls[side] = wall_at<Real>(case_, side, physics.reference);
  }

  void set_step(double dt) override {
    const double capacity = case_.materials[0].capacity;
    std::array<Real, 3> alpha{};
    for (int axis = 0; axis < Update::dimensions; ++axis) {
      alpha[axis] = static_cast<Real>(conductance(case_, axis) * dt / capacity);
      pass_.heat_per_difference[axis] = alpha[axis] * capacity;
    }
    if constexpr (std::is_same_v<decltype(Update::alpha), Real>) {
      pass_.update.alpha = alpha[0];
    } else {
      pass_.update.alpha = alpha;
    }
  }

  // Steps that are too few for a blocked pass are taken by the reference method.
  Pass begin(const Field<Real>& u, const EqualSteps& /*span*/, Count /*first*/, int most) override {
    pass_.steps = is_blocked_ ? blocked_steps<Update>(pass_.domain, most) : 0;
    if (pass_.steps == 0) set_ghost_cells(pass_, u);
    return {std::max(pass_.steps, 1), {}};
  }

  void sweep(const Field<const Real>& u, const Field<Real>& v, const Box& cells) override {
    pass_.from = u;
    pass_.to = v;
    pass_.cells = cells;
    pass_.steps > 0 ? blocked_pass(pass_) : reference_pass(pass_);
  }

 private:
  const DiffusionCase& case_;
  bool is_blocked_;
  UniformPass<Update> pass_;
};

template <class Real, int Dimensions>
std::unique_ptr<Schedule<Real>> make_uniform_in(const Physics& physics, bool is_blocked) {
  if constexpr (Dimensions > 1) {
    // Square cells stay square although size / cells rounds differently along each axis.
    const auto is_like_x = [&](int axis) {
      const double x = conductance(physics.problem, 0);
      return std::abs(conductance(physics.problem, axis) - x) <= 2e-15 * x;
    };
    if (is_like_x(1) && is_like_x(Dimensions - 1)) {
      return std::make_unique<UniformSchedule<IsotropicUpdate<Real, Dimensions>>>(physics,
                                                                                  is_blocked);
    }
  }
  return std::make_unique<UniformSchedule<AnisotropicUpdate<Real, Dimensions>>>(physics,
                                                                                is_blocked);
}

template <class Real>
int most_blocked_steps(const Grid& grid, int wanted) {
  const Box domain = grid.walled_box();
  if (grid.dimensions == 1) return blocked_steps<AnisotropicUpdate<Real, 1>>(domain, wanted);
  return grid.dimensions == 2 ? blocked_steps<AnisotropicUpdate<Real, 2>>(domain, wanted)
                              : blocked_steps<AnisotropicUpdate<Real, 3>>(domain, wanted);
}

}  // namespace

int uniform_steps_per_pass(const Grid& grid, int widest_halo, bool is_single) {
  return is_single ? most_blocked_steps<float>(grid, widest_halo)
                   : most_blocked_steps<double>(grid, widest_halo);
}

template <class Real>
std::unique_ptr<Schedule<Real>> make_uniform_schedule(const Physics& physics, bool is_blocked) {
  const int dimensions = physics.problem.grid.dimensions;
  if (dimensions == 1) return make_uniform_in<Real, 1>(physics, is_blocked);
  return dimensions == 2 ? make_uniform_in<Real, 2>(physics, is_blocked)
                         : make_uniform_in<Real, 3>(physics, is_blocked);
}

template std::unique_ptr<Schedule<float>> make_uniform_schedule(const Physics&, bool);
template std::unique_ptr<Schedule<double>> make_uniform_schedule(const Physics&, bool);

}  // namespace nijimi::diffusion
