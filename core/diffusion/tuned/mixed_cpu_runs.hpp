#pragma once

// One step per pass through many materials, on CPUs. Like cells lie in runs, which share their
// coefficients.

#include <bit>
#include <cstring>

#include "diffusion/explicit/cell_step.hpp"

namespace nijimi::diffusion {

// How many cells from `cell` on, up to `most`, have the same materials in and around them.
template <int Dimensions>
int run_length(const Field<const std::uint8_t>& material, Count cell, int most) {
  const auto word = [&](Count at) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, &material[at], sizeof bytes);
    return bytes;
  };
  int length = 1;
  for (; length < most; length += 8) {
    std::uint64_t changes = 0;
    for (int side = 0; side < 2 * Dimensions; ++side) {
      const Count beside = cell + length + material.layout.step(side);
      changes |= word(beside) ^ word(beside - 1);
    }
    changes |= word(cell + length) ^ word(cell + length - 1);
    if (changes != 0) return std::min(length + std::countr_zero(changes) / 8, most);
  }
  return most;
}

// A CPU finds its runs as it goes.
template <class Step>
Field<std::uint8_t> mark_columns(const Step& /*step*/) {
  return {};
}

// Steps some cells that lie inside one material, as if they and their neighbours were all in
// one piece of its table. Returns false if they were not, and the caller must step them again.
template <class Step>
bool step_within_piece(const Step& step, Count first, int length) {
  using Real = typename Step::Real;
  const TableConductances& medium = step.medium;
  const TablePiece piece = medium.piece_at(first, step.from[first]);
  const int material = medium.material[first];
  const auto source = static_cast<Real>(step.sources.at(first, material));
  const Real rate = step.rates(material);
  const auto step_one = [&](Count cell) {
    const Neighbourhood<Real> u = step.around(cell);
    typename Step::Coefficients given{{}, source, rate};
    double low = u.centre;
    double high = u.centre;
#pragma GCC unroll 6
    for (int side = 0; side < 2 * Step::dimensions; ++side) {
      given.conductance[side] =
          static_cast<Real>(medium.within(piece, side, u.centre, value_across(u, side)));
      low = lesser(low, value_across(u, side));
      high = greater(high, value_across(u, side));
    }
    step.to[cell] = Step::next(u, given);
    return (low < piece.from ? 1.0 : 0.0) + (high < piece.to ? 0.0 : 1.0);
  };
  double strays = 0;
#pragma omp simd reduction(+ : strays)
  for (Count cell = first; cell < first + length; ++cell) strays += step_one(cell);
  return strays == 0;
}

// Cells with the same materials in and around them, whose coefficients are found once.
template <class Step>
void step_run(const Step& step, Count first, int length) {
  if constexpr (Step::has_tables) {
    const auto& material = step.medium.material;
    bool is_deep = true;
    for (int side = 0; side < 2 * Step::dimensions; ++side)
      is_deep = is_deep && material[first + material.layout.step(side)] == material[first];
    constexpr int batch = 32;
    for (Count start = first; start < first + length; start += batch) {
      const auto count = static_cast<int>(std::min<Count>(batch, first + length - start));
      if (is_deep && step_within_piece(step, start, count)) continue;
      for (Count cell = start; cell < start + count; ++cell) step.to[cell] = step.next(cell);
    }
  } else {
    const auto coefficients = step.coefficients(first);
    const auto step_one = [&](Count n) { step.to[n] = Step::next(step.around(n), coefficients); };
#pragma omp simd
    for (Count n = first; n < first + length; ++n) step_one(n);
  }
}

// Real parts have long runs of like cells, which vectorise.
template <class Step>
void step_by_runs(const Step& step, const Field<std::uint8_t>& /*marks*/, const Box& cells) {
  for_each_row("nijimi::diffusion::mixed_runs", cells, [&](int first, int end, int j, int k) {
    const Count last = step.from.layout.offset(end, j, k);
    for (Count cell = step.from.layout.offset(first, j, k); cell < last;) {
      const int length =
          run_length<Step::dimensions>(step.medium.material, cell, static_cast<int>(last - cell));
      step_run(step, cell, length);
      cell += length;
    }
  });
}

}  // namespace nijimi::diffusion
