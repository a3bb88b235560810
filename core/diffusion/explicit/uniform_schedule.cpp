#include "diffusion/explicit/reference_pass.hpp"
#include "diffusion/explicit/schedule.hpp"

#include "diffusion/explicit/schedule_choice.hpp"
#include "diffusion/tuned/uniform_blocking.hpp"

namespace nijimi::diffusion {
namespace {

double source_of(const Physics& physics) { return physics.sources.by_material_at(Period{})[0]; }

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
  static constexpr bool is_anisotropic = requires { &Update::ratio; };

 public:
  UniformSchedule(const Physics& physics, bool is_blocked)
      : Schedule<Real>(side_count),
        case_(physics.problem),
        is_blocked_(is_blocked),
        halo_width_(physics.halo_shape.width),
        pass_{{this->tally, case_.grid.walled_box()}},
        power_(physics.sources.total()) {
    pass_.ranks_on_node = physics.context.ranks_on_node;
    if constexpr (is_anisotropic) pass_.update.set_ratios(conductances_);
    if constexpr (requires { &Update::source; })
      pass_.update.source = static_cast<Real>(source_of(physics) / conductances_[0]);
    for (int side = 0; side < side_count; ++side)
      pass_.walls[side] = wall_at<Real>(case_, side, physics.reference);
  }

  void set_step(double dt) override {
    const double capacity = case_.materials[0].capacity;
    dt_ = dt;
    pass_.update.alpha = static_cast<Real>(conductances_[0] * dt / capacity);
    for (int axis = 0; axis < Update::dimensions; ++axis) {
      pass_.heat_per_difference[axis] = pass_.update.alpha * capacity;
      if constexpr (is_anisotropic) pass_.heat_per_difference[axis] *= pass_.update.ratio[axis];
    }
  }

  // Steps that are too few for a blocked pass are taken by the reference method.
  Pass begin(const Field<Real>& u, const EqualSteps& /*span*/, Count first, Count end) override {
    const auto most = static_cast<int>(std::min<Count>(end - first, halo_width_));
    pass_.steps = is_blocked_ ? blocked_steps<Update>(pass_.domain, most) : 0;
    if (pass_.steps == 0) set_ghost_cells(pass_, u);
    const int steps = std::max(pass_.steps, 1);
    return {steps, power_.times(steps * dt_)};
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
  int halo_width_;
  UniformPass<Update> pass_;
  Point conductances_ = first_conductances(case_);
  Flows power_;
  double dt_ = 0;
};

template <class Plain>
std::unique_ptr<Schedule<typename Plain::Real>> make_uniform_with(const Physics& physics,
                                                                  bool is_blocked) {
  if (source_of(physics) == 0) return std::make_unique<UniformSchedule<Plain>>(physics, is_blocked);
  return std::make_unique<UniformSchedule<HeatedUpdate<Plain>>>(physics, is_blocked);
}

template <class Real, int Dimensions>
std::unique_ptr<Schedule<Real>> make_uniform_in(const Physics& physics, bool is_blocked) {
  // Square cells stay square although size / cells rounds differently along each axis.
  const Point along = first_conductances(physics.problem);
  const auto is_like_x = [&](int axis) {
    return std::abs(along[axis] - along[0]) <= 2e-15 * along[0];
  };
  if constexpr (Dimensions > 1) {
    if (!is_like_x(1) || !is_like_x(Dimensions - 1))
      return make_uniform_with<AnisotropicUpdate<Real, Dimensions>>(physics, is_blocked);
  }
  return make_uniform_with<IsotropicUpdate<Real, Dimensions>>(physics, is_blocked);
}

template <class Real>
int most_blocked_steps(const Grid& grid, int wanted) {
  const Box domain = grid.walled_box();
  if (grid.dimensions == 1) return blocked_steps<IsotropicUpdate<Real, 1>>(domain, wanted);
  return grid.dimensions == 2 ? blocked_steps<IsotropicUpdate<Real, 2>>(domain, wanted)
                              : blocked_steps<IsotropicUpdate<Real, 3>>(domain, wanted);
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
