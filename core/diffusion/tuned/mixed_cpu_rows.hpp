#pragma once

// The innermost loop of temporal blocking through many materials, on CPUs.

#include <cstring>

#include "diffusion/explicit/cell_step.hpp"
#include "parallel/simd_width.hpp"

namespace nijimi::diffusion {

// Whether a cell's coefficients follow from the materials in and around it.
template <class Step>
bool goes_by_material(const Step& step) {
  return std::is_same_v<decltype(step.medium), PairConductances<typename Step::Real>> &&
         !step.sources.by_cell.exists();
}

// Whether some cells of a row have the same materials in and around them as those to their south.
template <int Dimensions>
bool is_like_row_before(const Field<const std::uint8_t>& material, Count first, int length) {
  const Layout& layout = material.layout;
  const auto is_same = [&](Count from, int count) {
    return std::memcmp(&material[from], &material[from - layout.stride[1]], count) == 0;
  };
  bool is_like = is_same(first - 1, length + 2);
  for (int side = 2; side < 2 * Dimensions; ++side)
    is_like = is_like && is_same(first + layout.step(side), length);
  return is_like;
}

// Indexed from a tile's first column. Unused columns stay 0, so nothing flows there.
template <class Real, int Widest, int Depth>
struct alignas(64) MarginedRow {
  static constexpr int line = 64 / sizeof(Real);
  static constexpr int lead = round_up(Depth, line) + line;
  std::array<Real, (divide_up(Widest + 2 * lead, line) | 1) * line>
      values{};  // odd, to spread over the cache

  Real* origin() { return values.data() + lead; }
};

// Where a row's coefficients are, by column.
template <class Real>
struct RowTerms {
  const Real* x_faces;  // to the west of each cell
  const Real *south_faces, *north_faces;
  const Real *source, *rate;
  const Real *below_faces = nullptr, *above_faces = nullptr;
};

// Like rows are stepped so many at a time, and share their loads.
inline constexpr int like_rows = 4;

template <class Step, int Rows>
struct RowStep {
  using Real = typename Step::Real;

  RowTerms<Real> terms;
  std::array<const Real*, Rows + 2> from{};  // with one more at either end
  std::array<Real*, Rows> to{};
  Count to_below = 0, to_above = 0;

  // As Step::next, but the rows take each side in turn, so that none waits for its last result.
  [[gnu::always_inline]] void operator()(Count i) const {
    std::array<Real, Rows> gains;
    gains.fill(terms.source[i]);
    const auto add = [&](int side, const Real* faces, int row, Count distance) {
#pragma GCC unroll 4
      for (int n = 0; n < Rows; ++n)
        gains[n] =
            add_gain(side, faces[i], from[n + 1][i], from[n + 1 + row][i + distance], gains[n]);
    };
    add(0, terms.x_faces, 0, -1);
    add(1, terms.x_faces + 1, 0, 1);
    add(2, Rows > 1 ? terms.north_faces : terms.south_faces, -1, 0);
    add(3, terms.north_faces, 1, 0);
    if constexpr (Step::dimensions == 3) {
      add(4, terms.below_faces, 0, to_below);
      add(5, terms.above_faces, 0, to_above);
    }
#pragma GCC unroll 4
    for (int n = 0; n < Rows; ++n) gains[n] = Step::warmed(from[n + 1][i], terms.rate[i], gains[n]);
#pragma GCC unroll 4
    for (int n = 0; n < Rows; ++n) to[n][i] = gains[n];
  }
};

// All the while it fetches some rows of memory, to hide the wait.
template <class Rows, class Upcoming>
void step_columns(const Rows& rows, Count first, Count end, const Upcoming& upcoming) {
  constexpr int line = 64 / sizeof(typename Rows::Real);
  run_widest_simd([rows, first, end, upcoming] {
    Count start = first;
    for (; start + line <= end; start += line) {
      for (const auto* row : upcoming) __builtin_prefetch(row + start, 0, 2);
#pragma omp simd
      for (int i = 0; i < line; ++i) rows(start + i);
    }
#pragma omp simd
    for (Count i = start; i < end; ++i) rows(i);
  });
}

}  // namespace nijimi::diffusion
