#include "diffusion/stepper.hpp"

#include "diffusion/mixed/schedule.hpp"
#include "diffusion/mixed/totals.hpp"

namespace nijimi::diffusion {
namespace {

// Adds what the exterior faces give in one step to `to`, and to each face's running total.
template <class Real>
void add_surface(const SurfaceFaces& surface, const Field<Real>& from, const Field<Real>& to,
                 double dt, const Array<Flows>& totals) {
  for_each_index(
      "nijimi::diffusion::surface_step", std::ssize(surface.cells), KOKKOS_LAMBDA(Count n) {
        const Count cell = surface.cells(n);
        Flows heat;
        for (Count face = surface.first_face(n); face < surface.first_face(n + 1); ++face) {
          heat.add(dt * surface.gain(face, cell, from[cell]).inflow);
        }
        totals(n).join(heat);
        to[cell] = with_heat(to[cell], heat, surface.medium.substance(cell));
      });
}

template <class Real, int Dimensions, class Conductances>
class MixedStepper : public Stepper<Real> {
  static constexpr bool is_constant = !std::is_same_v<Conductances, Medium>;

 public:
  MixedStepper(Physics& physics, const Method& method)
      : physics_(physics),
        is_tuned_(method.is_tuned),
        step_(physics),
        surface_totals_("nijimi::diffusion::surface_totals",
                        physics.surface.on_device().cells.size()) {
    if (is_constant && is_tuned_)
      plain_runs_ = find_plain_runs<Dimensions>(physics.medium.material);
  }

  void step(Field<Real>& u, double origin, double dt, Count first, Count end) override {
    step_.set_step(physics_.problem, dt);
    step_.from = u;
    for (Count n = first; n < end; ++n) {
      physics_.set_time(origin + static_cast<double>(n) * dt);
      step_bulk();
      add_surface(physics_.surface.on_device(), step_.from, step_.to, dt, surface_totals_);
      made_.join(physics_.sources.total().times(dt));
      std::swap(step_.from, step_.to);
    }
    u = step_.from;
  }

  Flows take_inflow() override {
    made_.join(take_totals(surface_totals_));
    return std::exchange(made_, {});
  }

 private:
  void step_bulk() {
    if constexpr (is_constant) {
      physics_.halo.fill_during(step_.from.values, [&](const Box& cells) {
        is_tuned_ ? tuned_mixed_pass(step_, plain_runs_, cells)
                  : reference_mixed_pass(step_, cells);
      });
    } else {
      physics_.follow(step_.from);
      reference_mixed_pass(step_, physics_.layout.block);
    }
  }

  Physics& physics_;
  bool is_tuned_;
  CellStep<Real, Dimensions, Conductances> step_;
  Field<std::uint8_t> plain_runs_;
  Array<Flows> surface_totals_;
  Flows made_;
};

template <class Real, int Dimensions>
std::unique_ptr<Stepper<Real>> make_for(Physics& physics, const Method& method) {
  if (physics.medium.varying_conductivity.exists()) {
    return std::make_unique<MixedStepper<Real, Dimensions, Medium>>(physics, method);
  }
  return std::make_unique<MixedStepper<Real, Dimensions, PairConductances<Real>>>(physics, method);
}

}  // namespace

template <class Real>
std::unique_ptr<Stepper<Real>> make_mixed_stepper(Physics& physics, const Method& method) {
  const int dimensions = physics.problem.grid.dimensions;
  if (dimensions == 1) return make_for<Real, 1>(physics, method);
  return dimensions == 2 ? make_for<Real, 2>(physics, method) : make_for<Real, 3>(physics, method);
}

template std::unique_ptr<Stepper<float>> make_mixed_stepper(Physics&, const Method&);
template std::unique_ptr<Stepper<double>> make_mixed_stepper(Physics&, const Method&);

}  // namespace nijimi::diffusion
