#pragma once

// Reads a field over all ranks.

#include "base/error.hpp"
#include "base/sum.hpp"
#include "grid/field.hpp"
#include "ranks/communicator.hpp"

namespace nijimi {

struct FieldStatistics {
  Extremes values;
  CompensatedSum stored;  // of weight × value
  double absolute_stored = 0;
  double weight = 0;
  FirstCell not_finite;

  constexpr void join(const FieldStatistics& other) {
    values.join(other.values);
    stored.join(other.stored);
    absolute_stored += other.absolute_stored;
    weight += other.weight;
    not_finite.join(other.not_finite);
  }
};

struct WeightedValue {
  double value, weight;
};

// Of the cells whose sample(i, j, k) has a weight. A value that is not finite is a RunFailure.
template <class Sample>
FieldStatistics statistics_over(const Communicator& ranks, const Box& block, const Grid& grid,
                                double time, const Sample& sample) {
  const Box whole = grid.box();
  const FieldStatistics statistics = ranks.join(reduce_cells<FieldStatistics>(
      "nijimi::model::statistics", block,
      KOKKOS_LAMBDA(int i, int j, int k, FieldStatistics& total) {
        const auto [value, weight] = sample(i, j, k);
        if (weight == 0) return;
        total.values.add(value);
        total.stored.add(weight * value);
        total.weight += weight;
        total.absolute_stored += weight * std::abs(value);
        if (!std::isfinite(value)) total.not_finite.join({whole.position({i, j, k})});
      }));
  if (statistics.not_finite.is_found()) {
    throw RunFailure("the value at " +
                     grid.describe(grid.centre(whole.cell_at(statistics.not_finite.position))) +
                     " is not finite at t = " + brief(time) + " s");
  }
  return statistics;
}

template <class Real, class WeightOf>
struct FieldSample {
  Field<const Real> field;
  WeightOf weight_of;

  KOKKOS_FORCEINLINE_FUNCTION WeightedValue operator()(int i, int j, int k) const {
    const Count cell = field.layout.offset(i, j, k);
    return {field[cell], weight_of(cell)};
  }
};

template <class Real, class WeightOf>
FieldStatistics statistics_of(const Communicator& ranks, const Field<const Real>& field,
                              const Grid& grid, double time, const WeightOf& weight_of) {
  return statistics_over(ranks, field.layout.block, grid, time,
                         FieldSample<Real, WeightOf>{field, weight_of});
}

// The values of a few cells, on every rank. A cell outside the grid gives 0.
template <class Real>
std::vector<double> gather_cells(const Communicator& ranks, const Field<const Real>& field,
                                 const std::vector<Cell>& cells) {
  std::vector<Count> offsets;
  offsets.reserve(cells.size());
  for (const Cell& cell : cells)
    offsets.push_back(field.layout.block.contains(cell) ? field.layout.offset(cell) : -1);
  const std::vector<Real> own = pick(field.values, offsets);
  std::vector<double> values(own.begin(), own.end());
  ranks.sum(values);
  return values;
}

}  // namespace nijimi
