#include "diffusion/explicit/schedule.hpp"

#include "diffusion/tuned/depth.hpp"
#if NIJIMI_ON_HOST
#include "diffusion/tuned/mixed_cpu_planes.hpp"
#include "diffusion/tuned/mixed_cpu_strips.hpp"
#elif NIJIMI_ON_CUDA
#include "diffusion/tuned/mixed_gpu_planes.hpp"
#include "diffusion/tuned/mixed_gpu_tiles.hpp"
#endif

namespace nijimi::diffusion {
#if NIJIMI_ON_HOST || NIJIMI_ON_CUDA
namespace {

bool can_block_mixed([[maybe_unused]] int dimensions) {
#if NIJIMI_ON_HOST
  return true;
#else
  return gpu::shared_bytes_per_team() >=
         (dimensions == 2 ? shared_bytes_for_tiles : shared_bytes_for_planes);
#endif
}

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

template <class Real, int Dimensions, class Conductances>
class MixedBlockedSchedule : public Schedule<Real> {
  using Step = CellStep<Real, Dimensions, Conductances>;
  using Pass = typename Schedule<Real>::Pass;

 public:
  explicit MixedBlockedSchedule(const Physics& physics)
      : Schedule<Real>(physics.problem.patch_count()),
        physics_(physics),
        varies_in_time_(physics.problem.varies_in_time()),
        conditions_("nijimi::diffusion::conditions",
                    listed_steps_ * physics.surface.on_device().conditions.size()),
        sources_("nijimi::diffusion::sources",
                 listed_steps_ * physics.sources.on_device().by_material.size()),
        pass_{.cell_step = Step(physics),
              .surface = physics.surface.on_device(),
              .open_sides = NIJIMI_ON_HOST || Dimensions == 2 ? mark_open_sides(physics)
                                                              : Field<std::uint8_t>(),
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
    for (int side = 0; side < 2 * Dimensions; ++side) {
      pass_.is_open[side] = !physics.problem.grid.periodic[axis_of(side)] &&
                            !physics.problem.sides[side].is_insulated();
    }
    if (!varies_in_time_) list_steps({}, 0, listed_steps_);
  }

  void set_step(double dt) override {
    pass_.cell_step.set_step(physics_.problem, dt);
    pass_.dt = dt;
  }

  Pass begin(const Field<Real>& u, const EqualSteps& span, Count first, Count end) override {
    const auto most = static_cast<int>(std::min<Count>(end - first, physics_.halo_shape.width));
    pass_.has_first_rises = std::exchange(pass_.is_followed, first + most < end);
    pass_.u = u;
    pass_.steps = most;
    if (varies_in_time_) list_steps(span, first, std::min<Count>(end - first, listed_steps_));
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
  void list_steps(const EqualSteps& span, Count first, Count count) {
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
  Count listed_steps_ =
      physics_.halo_shape.width + (Dimensions == 3 ? 1 : 0);  // see mixed_gpu_walls.hpp
  Array<FaceCondition> conditions_;
  Array<double> sources_;
  MixedPass<Step> pass_;
  std::vector<Flows> source_totals_;  // by step of a pass
};

template <class Real, int Dimensions>
std::unique_ptr<Schedule<Real>> make_mixed_in(const Physics& physics) {
  if constexpr (NIJIMI_ON_HOST || Dimensions == 2) {
    if (physics.medium.varying_conductivity.exists())
      return std::make_unique<MixedBlockedSchedule<Real, Dimensions, FieldConductances>>(physics);
  }
  return std::make_unique<MixedBlockedSchedule<Real, Dimensions, PairConductances<Real>>>(physics);
}

}  // namespace

template <int Dimensions>
int mixed_steps_per_pass(const Grid& grid, int widest_halo, bool /*is_single*/) {
  return grid.dimensions == Dimensions && widest_halo > 1 && can_block_mixed(Dimensions)
             ? std::min(mixed_depth(Dimensions), widest_halo)
             : 0;
}

template <class Real>
std::unique_ptr<Schedule<Real>> make_mixed_blocked_schedule(const Physics& physics) {
  return physics.problem.grid.dimensions == 3 ? make_mixed_in<Real, 3>(physics)
                                              : make_mixed_in<Real, 2>(physics);
}
#else
template <int Dimensions>
int mixed_steps_per_pass(const Grid& /*grid*/, int /*widest_halo*/, bool /*is_single*/) {
  return 0;
}

template <class Real>
std::unique_ptr<Schedule<Real>> make_mixed_blocked_schedule(const Physics& /*physics*/) {
  throw std::logic_error("this back end has no temporal blocking");
}
#endif

template int mixed_steps_per_pass<2>(const Grid&, int, bool);
template int mixed_steps_per_pass<3>(const Grid&, int, bool);
template std::unique_ptr<Schedule<float>> make_mixed_blocked_schedule(const Physics&);
template std::unique_ptr<Schedule<double>> make_mixed_blocked_schedule(const Physics&);

}  // namespace nijimi::diffusion
