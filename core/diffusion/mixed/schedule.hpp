#pragma once

#include <bit>
#include <cstring>

#include "diffusion/mixed/cell_step.hpp"

namespace nijimi::diffusion {

template <class Step>
void reference_mixed_pass(const Step& step, const Box& cells) {
  for_each_cell(
      "nijimi::diffusion::mixed_reference", cells, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = step.from.layout.offset(i, j, k);
        step.to[cell] = step.next(cell);
      });
}

#if NIJIMI_ON_HOST

// How many cells from `cell` on, up to `most`, have the same materials in and around them.
template <int Dimensions>
int run_length(const Field<std::uint8_t>& material, Count cell, int most) {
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

// Real parts have long runs of like cells, whose coefficients are found once and which vectorise.
template <class Step>
void tuned_mixed_pass(const Step& step, const Box& cells) {
  if (step.sources.by_cell.exists()) return reference_mixed_pass(step, cells);
  for_each_row("nijimi::diffusion::mixed_runs", cells, [&](int first, int end, int j, int k) {
    const Count last = step.from.layout.offset(end, j, k);
    for (Count cell = step.from.layout.offset(first, j, k); cell < last;) {
      const int length =
          run_length<Step::dimensions>(step.medium.material, cell, static_cast<int>(last - cell));
      const auto coefficients = step.coefficients(cell);
#pragma omp simd
      for (Count n = cell; n < cell + length; ++n) step.to[n] = step.next(n, coefficients);
      cell += length;
    }
  });
}

#else

// A thread takes a short column. Its cells share loads, and it has many of them in flight.
template <class Step>
void tuned_mixed_pass(const Step& step, const Box& cells) {
  constexpr int tall = 4;
  const int whole_columns = cells.extent(1) / tall;
  const int top = cells.lo[1];
  for_each_cell(
      "nijimi::diffusion::mixed_columns", cells.with_range(1, 0, whole_columns),
      KOKKOS_LAMBDA(int i, int column, int k) {
        const Count first = step.from.layout.offset(i, top + column * tall, k);
        const Count pitch = step.from.layout.stride[1];
        typename Step::Real next[tall];
        for (int n = 0; n < tall; ++n) next[n] = step.next(first + n * pitch);
        for (int n = 0; n < tall; ++n) step.to[first + n * pitch] = next[n];
      });
  reference_mixed_pass(step, cells.with_range(1, top + whole_columns * tall, cells.hi[1]));
}

#endif

}  // namespace nijimi::diffusion
