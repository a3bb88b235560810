#include "diffusion/explicit/stepper.hpp"

#include "diffusion/explicit/schedule_choice.hpp"

namespace nijimi::diffusion {
namespace {

template <class Real>
std::unique_ptr<Schedule<Real>> make_schedule(Physics& physics, const Method& method) {
  using Kind = ScheduleChoice::Kind;
  const Kind kind =
      choose_schedule(physics.problem, physics.partition, method, physics.medium.irregular.exist())
          .kind;
  if (kind == Kind::uniform_blocked || kind == Kind::reference)
    return make_uniform_schedule<Real>(physics, kind == Kind::uniform_blocked);
  if (kind == Kind::mixed_blocked) return make_mixed_blocked_schedule<Real>(physics);
  return make_general_schedule<Real>(physics, kind == Kind::mixed_runs);
}

}  // namespace

template <class Real>
Stepper<Real>::Stepper(Physics& physics, const Method& method)
    : physics_(physics),
      schedule_(make_schedule<Real>(physics, method)),
      v_("nijimi::diffusion::v", physics.layout) {}

template <class Real>
void Stepper<Real>::step(Field<Real>& u, const EqualSteps& span, Count first, Count end) {
  const ProfileRegion region("nijimi::diffusion::explicit_steps");
  schedule_->set_step(span.length());
  while (first < end) {
    const auto pass = schedule_->begin(u, span, first, end);
    const Field<const Real> from = u;
    physics_.pass_halo.fill_during(u, [&](const Box& cells) { schedule_->sweep(from, v_, cells); });
    made_.join(schedule_->finish(from, v_));
    std::swap(u, v_);
    made_.join(pass.made);
    first += pass.steps;
  }
}

template <class Real>
Inflow Stepper<Real>::take_inflow() {
  Inflow inflow = schedule_->take_inflow();
  inflow.all.join(std::exchange(made_, {}));
  return inflow;
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace nijimi::diffusion
