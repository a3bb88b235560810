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

// A CPU finds its runs as it goes.
template <int Dimensions>
Field<std::uint8_t> find_plain_runs(const Field<std::uint8_t>& /*material*/) {
  return {};
}

// Real parts have long runs of like cells, whose coefficients are found once and which vectorise.
template <class Step>
void tuned_mixed_pass(const Step& step, const Field<std::uint8_t>& /*is_plain*/, const Box& cells) {
  if (step.sources.by_cell.exists()) return reference_mixed_pass(step, cells);
  for_each_row("nijimi::diffusion::mixed_runs", cells, [&](int first, int end, int j, int k) {
    const Count last = step.from.layout.offset(end, j, k);
    for (Count cell = step.from.layout.offset(first, j, k); cell < last;) {
      const int length =
          run_length<Step::dimensions>(step.medium.material, cell, static_cast<int>(last - cell));
      const auto coefficients = step.coefficients(cell);
      const auto step_one = [&](Count n) { step.to[n] = Step::next(step.around(n), coefficients); };
#pragma omp simd
      for (Count n = cell; n < cell + length; ++n) step_one(n);
      cell += length;
    }
  });
}

#else

inline constexpr int column_height = 8;

// Marks each cell from which a whole column has the same materials in and around its cells.
template <int Dimensions>
Field<std::uint8_t> find_plain_runs(const Field<std::uint8_t>& material) {
  const Layout layout = material.layout;
  const Field<std::uint8_t> is_plain("nijimi::diffusion::plain_columns", layout);
  constexpr int height = column_height;
  for_each_cell(
      "nijimi::diffusion::plain_columns",
      layout.block.with_range(1, layout.block.lo[1], layout.block.hi[1] - height + 1),
      KOKKOS_LAMBDA(int i, int j, int k) {
        bool is_same = true;
        for (int n = 1; n < height; ++n) {
          const Count cell = layout.offset(i, j + n, k);
          for (int side = 0; side < 2 * Dimensions; ++side) {
            const Count beside = cell + layout.step(side);
            is_same = is_same && material[beside] == material[beside - layout.stride[1]];
          }
        }
        is_plain(i, j, k) = is_same;
      });
  return is_plain;
}

// A thread takes a short column, whose cells share their loads and mostly their coefficients.
template <class Step>
void tuned_mixed_pass(const Step& step, const Field<std::uint8_t>& is_plain, const Box& cells) {
  constexpr int height = column_height;
  const int whole_columns = cells.extent(1) / height;
  const int top = cells.lo[1];
  for_each_cell(
      "nijimi::diffusion::mixed_columns", cells.with_range(1, 0, whole_columns),
      KOKKOS_LAMBDA(int i, int column, int k) {
        const Count first = step.from.layout.offset(i, top + column * height, k);
        const Count pitch = step.from.layout.stride[1];
        if (is_plain[first] == 0 || step.sources.by_cell.exists()) {
          for (Count cell = first; cell < first + height * pitch; cell += pitch)
            step.to[cell] = step.next(cell);
          return;
        }
        const auto coefficients = step.coefficients(first);
        typename Step::Real next[height];
        for (int n = 0; n < height; ++n)
          next[n] = Step::next(step.around(first + n * pitch), coefficients);
        for (int n = 0; n < height; ++n) step.to[first + n * pitch] = next[n];
      });
  reference_mixed_pass(step, cells.with_range(1, top + whole_columns * height, cells.hi[1]));
}

#endif

}  // namespace nijimi::diffusion
