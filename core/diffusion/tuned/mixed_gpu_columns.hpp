#pragma once

// One step per pass through many materials, on GPUs. A thread takes a short column, whose cells
// share their loads and mostly their coefficients.

#include "diffusion/explicit/cell_step.hpp"

namespace nijimi::diffusion {

// Columns run along the slowest axis, so that the threads of a block share the other neighbours.
inline constexpr int column_height = 8;
constexpr int column_axis(int dimensions) { return dimensions == 3 ? 2 : 1; }

// Marks each cell from which a whole column has the same materials in and around its cells.
template <class Real, int Dimensions>
Field<std::uint8_t> mark_columns(const CellStep<Real, Dimensions, PairConductances<Real>>& step) {
  const Field<const std::uint8_t> material = step.medium.material;
  constexpr int height = column_height;
  constexpr int axis = column_axis(Dimensions);
  const Layout layout = material.layout;
  const Field<std::uint8_t> is_plain("nijimi::diffusion::plain_columns", layout);
  for_each_cell(
      "nijimi::diffusion::plain_columns",
      layout.block.with_range(axis, layout.block.lo[axis], layout.block.hi[axis] - height + 1),
      KOKKOS_LAMBDA(int i, int j, int k) {
        bool is_same = true;
        for (int n = 1; n < height; ++n) {
          const Count cell = layout.offset(i, j, k) + n * layout.stride[axis];
          for (int side = 0; side < 2 * Dimensions; ++side) {
            const Count beside = cell + layout.step(side);
            is_same = is_same && material[beside] == material[beside - layout.stride[axis]];
          }
        }
        is_plain(i, j, k) = is_same;
      });
  return is_plain;
}

template <class Real, int Dimensions>
KOKKOS_FORCEINLINE_FUNCTION void step_column(
    const CellStep<Real, Dimensions, PairConductances<Real>>& step, Count first, Count pitch,
    int height, const Field<std::uint8_t>& is_plain) {
  if (height < column_height) {
    for (int n = 0; n < height; ++n) step.to[first + n * pitch] = step.next(first + n * pitch);
    return;
  }
  Real next[column_height];
  if (is_plain[first] == 0 || step.sources.by_cell.exists()) {
    for (int n = 0; n < column_height; ++n) next[n] = step.next(first + n * pitch);
  } else {
    const auto coefficients = step.coefficients(first);
    for (int n = 0; n < column_height; ++n)
      next[n] = step.next(step.around(first + n * pitch), coefficients);
  }
  for (int n = 0; n < column_height; ++n) step.to[first + n * pitch] = next[n];
}

// With tables, each step marks the strays afresh.
template <class Real, int Dimensions>
Field<std::uint8_t> mark_columns(const CellStep<Real, Dimensions, TableConductances>& step) {
  return {"nijimi::diffusion::strays", step.medium.material.layout};
}

// Most cells lie in one piece of a table with all their neighbours, or else beside a wall. The
// others get a bit each in `strays`. They take far more registers, and so a kernel of their own.
template <class Real, int Dimensions>
KOKKOS_FORCEINLINE_FUNCTION void step_column(
    const CellStep<Real, Dimensions, TableConductances>& step, Count first, Count pitch, int height,
    const Field<std::uint8_t>& strays) {
  using Step = CellStep<Real, Dimensions, TableConductances>;
  const TableConductances& medium = step.medium;
  const int material = medium.material[first];
  const int beyond_wall = static_cast<int>(medium.materials.size()) - 1;
  const TablePiece piece = medium.piece_at(first, step.from[first]);
  const Real rate = step.rates(material);
  unsigned marks = 0;
  for (int n = 0; n < height; ++n) {
    const Count cell = first + n * pitch;
    const Neighbourhood<Real> u = step.around(cell);
    typename Step::Coefficients given{{}, static_cast<Real>(step.sources.at(cell, material)), rate};
    bool is_within = (medium.material[cell] == material) & piece.holds(u.centre);
    for (int side = 0; side < 2 * Dimensions; ++side) {
      const int other = medium.material[cell + medium.material.layout.step(side)];
      const double beyond = value_across(u, side);
      given.conductance[side] =
          other == beyond_wall ? 0
                               : static_cast<Real>(medium.within(piece, side, u.centre, beyond));
      is_within &= (other == beyond_wall) | ((other == material) & piece.holds(beyond));
    }
    step.to[cell] = Step::next(u, given);
    marks |= (is_within ? 0U : 1U) << n;
  }
  strays[first] = static_cast<std::uint8_t>(marks);
}

// Calls take(first cell, height) for columns that cover a box.
template <class Take>
void for_each_column(const char* label, const Layout& layout, const Box& cells, int axis,
                     const Take& take) {
  const int bottom = cells.lo[axis];
  const int top = cells.hi[axis];
  for_each_cell(
      label, cells.with_range(axis, 0, divide_up(top - bottom, column_height)),
      KOKKOS_LAMBDA(int i, int j, int k) {
        const int foot = bottom + (axis == 1 ? j : k) * column_height;
        take(axis == 1 ? layout.offset(i, foot, k) : layout.offset(i, j, foot),
             std::min(top - foot, int{column_height}));
      });
}

template <class Step>
void step_by_runs(const Step& step, const Field<std::uint8_t>& marks, const Box& cells) {
  constexpr int axis = column_axis(Step::dimensions);
  const Layout& layout = step.from.layout;
  const Count pitch = layout.stride[axis];
  for_each_column(
      "nijimi::diffusion::mixed_columns", layout, cells, axis,
      KOKKOS_LAMBDA(Count first, int height) { step_column(step, first, pitch, height, marks); });
  if (!Step::has_tables) return;
  for_each_column(
      "nijimi::diffusion::strays", layout, cells, axis, KOKKOS_LAMBDA(Count cell, int /*height*/) {
        for (unsigned strays = marks[cell]; strays != 0; strays >>= 1U, cell += pitch) {
          if ((strays & 1U) != 0) step.to[cell] = step.next(cell);
        }
      });
}

}  // namespace nijimi::diffusion
