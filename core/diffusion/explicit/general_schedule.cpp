#include "diffusion/explicit/schedule.hpp"

#include "diffusion/explicit/corrections.hpp"

#if NIJIMI_ON_HOST
#include "diffusion/tuned/mixed_cpu_runs.hpp"
#else
#include "diffusion/tuned/mixed_gpu_columns.hpp"
#endif

namespace nijimi::diffusion {
namespace {

template <class Real>
void add_moving_sources(const MovingSources& sources, const Field<const std::uint8_t>& material,
                        const Array<const Real>& rates, const Field<Real>& to) {
  for_each_cell(
      "nijimi::diffusion::moving_sources", sources.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = to.layout.offset(i, j, k);
        to[cell] = static_cast<Real>(to[cell] + rates(material[cell]) * sources.by_cell[cell]);
      });
}

template <class Real, int Dimensions, class Conductances>
class GeneralSchedule : public Schedule<Real> {
  using Step = CellStep<Real, Dimensions, Conductances>;
  using Pass = typename Schedule<Real>::Pass;
  static constexpr bool has_runs =
      std::is_same_v<Conductances, PairConductances<Real>> || Step::has_tables;

 public:
  GeneralSchedule(Physics& physics, bool takes_runs)
      : Schedule<Real>(0),
        physics_(physics),
        takes_runs_(takes_runs),
        step_(physics),
        corrections_(physics) {
    if constexpr (has_runs) {
      if (takes_runs) column_marks_ = mark_columns(step_);
    }
  }

  void set_step(double dt) override {
    dt_ = dt;
    step_.set_step(physics_.problem, dt);
  }

  Pass begin(const Field<Real>& /*u*/, const EqualSteps& span, Count first,
             Count /*end*/) override {
    physics_.set_time(span.step(first));
    return {1, physics_.sources.total().times(dt_)};
  }

  void sweep(const Field<const Real>& u, const Field<Real>& v, const Box& cells) override {
    step_.from = u;
    step_.to = v;
    if constexpr (has_runs) {
      if (takes_runs_) return step_by_runs(step_, column_marks_, cells);
    }
    step_each_cell(step_, cells);
  }

  Flows finish(const Field<const Real>& u, const Field<Real>& v) override {
    add_moving_sources<Real>(physics_.sources.moving(), physics_.medium.material, step_.rates, v);
    return corrections_.apply(u, v, dt_);
  }

  Inflow take_inflow() override { return corrections_.take_inflow(); }

 private:
  Physics& physics_;
  bool takes_runs_;
  Step step_;
  Corrections corrections_;
  Field<std::uint8_t> column_marks_;
  double dt_ = 0;
};

template <class Real, int Dimensions>
std::unique_ptr<Schedule<Real>> make_general_in(Physics& physics, bool takes_runs) {
  const Medium& medium = physics.medium;
  if (!medium.sizes.are_equal())
    return std::make_unique<GeneralSchedule<Real, Dimensions, GradedConductances>>(physics,
                                                                                   takes_runs);
  if (medium.has_tables())
    return std::make_unique<GeneralSchedule<Real, Dimensions, TableConductances>>(physics,
                                                                                  takes_runs);
  if (medium.varying_conductivity.exists())
    return std::make_unique<GeneralSchedule<Real, Dimensions, FieldConductances>>(physics,
                                                                                  takes_runs);
  return std::make_unique<GeneralSchedule<Real, Dimensions, PairConductances<Real>>>(physics,
                                                                                     takes_runs);
}

}  // namespace

template <class Real>
std::unique_ptr<Schedule<Real>> make_general_schedule(Physics& physics, bool takes_runs) {
  const int dimensions = physics.problem.grid.dimensions;
  if (dimensions == 1) return make_general_in<Real, 1>(physics, takes_runs);
  return dimensions == 2 ? make_general_in<Real, 2>(physics, takes_runs)
                         : make_general_in<Real, 3>(physics, takes_runs);
}

template std::unique_ptr<Schedule<float>> make_general_schedule(Physics&, bool);
template std::unique_ptr<Schedule<double>> make_general_schedule(Physics&, bool);

}  // namespace nijimi::diffusion
