#include "diffusion/physics/reactions.hpp"

#include "ranks/communicator.hpp"

namespace nijimi::diffusion {
namespace {

// A concentration that rounding has taken below 0 reacts as 0 does, if it has no root or power.
NIJIMI_ROUTINE double response_to(const formula::Program& program, const formula::Event& at,
                                  double u) {
  const double value = formula::evaluate(program, at, u);
  return std::isnan(value) && u < 0 ? formula::evaluate(program, at, 0) : value;
}

template <class Real>
double largest_size(const Communicator& ranks, const Medium& medium, const Field<const Real>& u) {
  return ranks.max(reduce_cells<Extremes>(
                       "nijimi::reactions::scale", u.layout.block,
                       KOKKOS_LAMBDA(int i, int j, int k, Extremes& sizes) {
                         const Count cell = u.layout.offset(i, j, k);
                         sizes.add(medium.is_solved(cell) ? std::abs(u[cell]) : 0);
                       })
                       .max);
}

}  // namespace

Reactions::Reactions(const DiffusionCase& problem, const Medium& medium, const Halo& halo,
                     const MaterialMap& material_map)
    : case_(problem), medium_(medium), geometry_(problem.grid) {
  for (int n = 0; n < problem.material_count(); ++n) {
    for (const Reaction& reaction : problem.materials[n].reactions) {
      terms_.push_back({n, Sources(problem, medium, halo, material_map, n, &reaction.weight),
                        DeviceFormula(*reaction.response)});
    }
  }
  if (!exist()) return;
  gain_ = Field<double>("nijimi::reactions::gain", medium.material.layout);
  loss_slope_ = Field<double>("nijimi::reactions::loss_slope", medium.material.layout);
}

void Reactions::set_time(const TimeAverage& when) {
  time_ = 0;
  for (const auto& [period, weight] : when.parts) time_ += weight * period.middle();
  for (Term& term : terms_) term.weights.set_time(when);
}

template <class Real>
Reactions::Total Reactions::evaluate(const Communicator& ranks, const Field<const Real>& u,
                                     int material) const {
  const Medium medium = medium_;
  const Geometry grid = geometry_.geometry;
  const Field<double> gain = gain_;
  const Field<double> loss_slope = loss_slope_;
  const double time = time_;
  const double largest = largest_size(ranks, medium, u);
  const double least_nudge = 1e-9 * (largest > 0 ? largest : 1);
  fill(gain.values, 0.0);
  fill(loss_slope.values, 0.0);

  Total total;
  for (const Term& term : terms_) {
    if (material >= 0 && term.material != material) continue;
    const SourceTerms fixed = term.weights.on_device();
    const MovingSources moving = term.weights.moving();
    const formula::Program program = term.response.program;
    total.join(reduce_cells<Total>(
        "nijimi::reactions::evaluate",
        case_.bounds_of(term.material).grown({1, 1, 1}).clipped(u.layout.block),
        KOKKOS_LAMBDA(int i, int j, int k, Total& sum) {
          const Count cell = u.layout.offset(i, j, k);
          const double weight = fixed.in_whole(medium, cell) + moving.in_whole(medium, cell);
          if (weight == 0) return;
          const Point centre = grid.centre({i, j, k});
          const formula::Event at{centre[0], centre[1], centre[2], time};
          const double own = u[cell];
          const double nudged = own + (1e-7 * std::abs(own) + least_nudge);
          const double made = weight * response_to(program, at, own);
          const double rise = (weight * response_to(program, at, nudged) - made) / (nudged - own);
          const double slope = std::isfinite(rise) ? rise : 0;
          gain[cell] += made;
          loss_slope[cell] -= slope;
          sum.join({{made, std::abs(made)},
                    greater(-slope, 0),
                    greater(slope, 0),
                    std::abs(slope * own)});
        }));
  }
  return total;
}

template Reactions::Total Reactions::evaluate(const Communicator&, const Field<const float>&,
                                              int) const;
template Reactions::Total Reactions::evaluate(const Communicator&, const Field<const double>&,
                                              int) const;

}  // namespace nijimi::diffusion
