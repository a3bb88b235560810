#include "diffusion/explicit/schedule.hpp"

#include "diffusion/tuned/depth.hpp"
#if NIJIMI_ON_HOST
#include "diffusion/tuned/mixed_cpu_strips.hpp"
#elif NIJIMI_ON_CUDA
#include "diffusion/tuned/mixed_gpu_tiles.hpp"
#endif

namespace nijimi::diffusion {
#if NIJIMI_ON_HOST || NIJIMI_ON_CUDA
namespace {

Field<std::uint8_t> mark_open_sides(const Physics& physics) {
  const SurfaceFaces surface = physics.surface.on_device();
  Field<std::uint8_t> open("nijimi::diffusion::open_sides", surface.medium.material.layout);
  for_each_index(
      "nijimi::diffusion::open_sides", std::ssize(surface.cells), KOKKOS_LAMBDA(Count n) {
        for (Count face = surface.first_face(n); face < surface.first_face(n + 1); ++face) {
          open[surface.cells(n)] |= 1U << surface.faces(face).side;
        }
      });
  physics.pass_halo.fill(open);
  return open;
}

template <class Real, class Conductances>
class MixedBlockedSchedule : public Schedule<Real> {
  using Step = CellStep<Real, 2, Conductances>;
  using Pass = typename Schedule<Real>::Pass;

 public:
  explicit MixedBlockedSchedule(const Physics& physics)
      : Schedule<Real>(physics.problem.patch_count()),
        physics_(physics),
        varies_in_time_(physics.problem.varies_in_time()),
        conditions_("nijimi::diffusion::conditions",
                    physics.halo_shape.width * physics.surface.on_device().conditions.size()),
        sources_("nijimi::diffusion::sources",
                 physics.halo_shape.width * physics.sources.on_device().by_material.size()),
        pass_{.cell_step = Step(physics),
              .surface = physics.surface.on_device(),
              .open_sides = mark_open_sides(physics),
              .conditions = conditions_,
              .tally = this->tally,
              .material_count = static_cast<int>(physics.problem.materials.size()),
              .has_sources = std::ranges::any_of(
                  physics.problem.materials,
                  [](const Material& material) { return !material.source.is_zero(); }),
              .sources_vary = physics.sources.vary_by_material(),
              .domain = physics.problem.grid.walled_box(),
              .cells = {}} {
    pass_.cell_step.sources.by_material = sources_;
    if (!varies_in_time_) list_steps({}, 0, physics.halo_shape.width);
  }

  void set_step(double dt) override {
    pass_.cell_step.set_step(physics_.problem, dt);
    pass_.dt = dt;
  }

  Pass begin(const Field<Real>& /*u*/, const EqualSteps& span, Count first, int most) override {
    pass_.steps = most;
    if (varies_in_time_) list_steps(span, first, most);
    Flows made;
    for (int n = 0; n < most; ++n) made.join(source_totals_[n].times(pass_.dt));
    return {most, made};
  }

  void sweep(const Field<const Real>& u, const Field<Real>& v, const Box& cells) override {
    pass_.cell_step.from = u;
    pass_.cell_step.to = v;
    pass_.cells = cells;
    blocked_pass(pass_);
  }

 private:
  // Gives the pass the boundary conditions and sources of `count` steps, from number `first` on.
  void list_steps(const EqualSteps& span, Count first, int count) {
    std::vector<FaceCondition> conditions;
    std::vector<double> sources;
    source_totals_.clear();
    for (Count n = first; n < first + count; ++n) {
      const TimeAverage when = span.step(n);
      std::ranges::copy(physics_.surface.conditions_at(when), std::back_inserter(conditions));
      const std::vector<double> by_material = physics_.sources.by_material_at(when);
      std::ranges::copy(by_material, std::back_inserter(sources));
      source_totals_.push_back(physics_.sources.total_with(by_material));
    }
    conditions.resize(conditions_.size());
    sources.resize(sources_.size());
    copy_to_device(conditions_, conditions);
    copy_to_device(sources_, sources);
  }

  const Physics& physics_;
  bool varies_in_time_;
  Array<FaceCondition> conditions_;
  Array<double> sources_;
  MixedPass<Step> pass_;
  std::vector<Flows> source_totals_;  // by step of a pass
};

}  // namespace

int mixed_steps_per_pass(const Grid& grid, int widest_halo, bool /*is_single*/) {
  return grid.dimensions == 2 && widest_halo > 1 && can_block_mixed()
             ? std::min(mixed_depth, widest_halo)
             : 0;
}

template <class Real>
std::unique_ptr<Schedule<Real>> make_mixed_blocked_schedule(const Physics& physics) {
  if (physics.medium.varying_conductivity.exists())
    return std::make_unique<MixedBlockedSchedule<Real, FieldConductances>>(physics);
  return std::make_unique<MixedBlockedSchedule<Real, PairConductances<Real>>>(physics);
}
#else
int mixed_steps_per_pass(const Grid& /*grid*/, int /*widest_halo*/, bool /*is_single*/) {
  return 0;
}

template <class Real>
std::unique_ptr<Schedule<Real>> make_mixed_blocked_schedule(const Physics& /*physics*/) {
  throw std::logic_error("this back end has no temporal blocking");
}
#endif

template std::unique_ptr<Schedule<float>> make_mixed_blocked_schedule(const Physics&);
template std::unique_ptr<Schedule<double>> make_mixed_blocked_schedule(const Physics&);

}  // namespace nijimi::diffusion
