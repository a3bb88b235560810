#pragma once

#include <bit>

#include "diffusion/explicit/single_precision.hpp"
#include "diffusion/explicit/step_lengths.hpp"
#include "diffusion/explicit/stepper.hpp"
#include "diffusion/time_scheme.hpp"

namespace nijimi::diffusion {

// Forward Euler, in steps that were laid out beforehand. The clock alone says where it has got to.
template <class Real>
class ExplicitScheme : public TimeScheme<Real> {
  static constexpr bool is_single = std::is_same_v<Real, float>;

 public:
  ExplicitScheme(Physics& physics, const Method& method, std::vector<EqualSteps> spans)
      : physics_(physics),
        spans_(std::move(spans)),
        stepper_(physics, method),
        audit_(physics, method, is_single ? count_steps(spans_) : 0) {}

  void advance(Field<Real>& u, Clock& clock, double stop, Count most_steps) override {
    const Count limit = clock.steps + std::min(most_steps, Count{1} << 60);
    while (clock.time < stop && clock.steps < limit) {
      const auto [span, done] = place_of(clock);
      const double nearest = span.time_after(done);
      // A caller's sums of short spans miss a step's end by a little.
      const double slack = 1e-9 * span.length();
      const Count last =
          span.period.to <= stop
              ? span.count
              : static_cast<Count>((stop + slack - span.period.from) / span.length());
      if (const double ahead = std::min(span.period.to, stop); ahead - clock.time <= slack) {
        clock.time = ahead;
      } else if (std::abs(nearest - clock.time) <= slack && done < last) {
        take(u, clock, span, done,
             done + std::min({limit - clock.steps, last - done, audit_.steps_ahead(clock.steps)}));
        clock.time = std::min(clock.time, stop);
      } else {
        // The clock or the stop lies between two steps, so this one is short.
        const double next = nearest > clock.time + slack ? nearest : span.time_after(done + 1);
        take(u, clock, {{clock.time, std::min(next, stop)}}, 0, 1);
      }
    }
  }

  // Looks thin out as the last change in what drives the case recedes, and one comes on each side
  // of a knot. Whole passes lie between them on a large grid.
  Count steps_to_look(const Clock& clock) override {
    const auto [span, done] = place_of(clock);
    if (span.time_after(done) != clock.time) return 1;
    const DiffusionCase& problem = physics_.problem;
    const bool is_large = problem.grid.box().count() > 1 << 16 &&
                          !problem.any_value(&Value::varies_in_space_and_time);
    const Count least = is_large ? 48 : 4;
    Count most = done / 8;
    if (!physics_.course.is_still()) {
      const std::vector<double>& knots = physics_.course.knots();
      const Count within = std::ranges::lower_bound(knots, span.period.to) -
                           std::ranges::lower_bound(knots, span.period.from);
      most = knots.empty() ? 0 : std::min(most, span.count / (4 * within + 32));
    }
    const Count gap =
        least * static_cast<Count>(std::bit_floor<std::uint64_t>(std::max<Count>(most / least, 1)));
    const double knot = physics_.course.next_knot(clock.time, span.period.to);
    const auto before_knot = static_cast<Count>((knot - span.period.from) / span.length() + 1e-6);
    return std::min({gap - done % gap, span.count - done, std::max<Count>(before_knot - done, 1)});
  }

  double last_explicit_step(const Clock& clock) const override {
    const auto span = std::ranges::lower_bound(
        spans_, clock.time, {}, [](const EqualSteps& each) { return each.period.to; });
    return clock.time > 0 && span != spans_.end() ? span->length() : 0;
  }

  Inflow take_inflow() override { return stepper_.take_inflow(); }
  double rounding_error() const override { return audit_.error; }
  std::map<std::string, double*> state() override {
    return {{"rounding_error", &audit_.error}, {"rounding_stretches", &audit_.stretches_done}};
  }

 private:
  // The span that the clock is in, and the nearest count of its steps.
  std::pair<EqualSteps, Count> place_of(const Clock& clock) const {
    const EqualSteps& span = *std::ranges::upper_bound(
        spans_, clock.time, {}, [](const EqualSteps& each) { return each.period.to; });
    return {span, std::llround((clock.time - span.period.from) / span.length())};
  }

  void take(Field<Real>& u, Clock& clock, const EqualSteps& span, Count first, Count end) {
    if constexpr (is_single) {
      audit_.step(stepper_, u, clock.steps, span, first, end);
    } else {
      stepper_.step(u, span, first, end);
    }
    clock.steps += end - first;
    clock.time = span.time_after(end);
  }

  const Physics& physics_;
  std::vector<EqualSteps> spans_;
  Stepper<Real> stepper_;
  RoundingAudit audit_;
};

}  // namespace nijimi::diffusion
