#pragma once

// The innermost loops of the tuned schedule for CPUs.

#include "diffusion/tuned/depth.hpp"
#include "diffusion/update.hpp"
#include "parallel/simd_row_layout.hpp"
#include "parallel/simd_width.hpp"

namespace nijimi::diffusion {

// Steps one interleaved row of each of the middle slices; `rows` has one more slice at either end.
// Each result overwrites the slice before: in 3-D the row before, `Pitch` back, and otherwise that
// row. Rows have room for a register more than `size`. All the while it fetches a row of memory,
// `upcoming`, to hide the wait.
template <class Values, int Pitch, class Update, class Real, std::size_t Rows>
void step_simd_rows(const Update update, const SimdRowLayout<Real> layout,
                    const std::array<Real*, Rows> rows, const Real* upcoming) {
  const Count size = layout.size();
  constexpr int slices = Rows - 2;
  constexpr int line = SimdRowLayout<Real>::line;

  // These stay in registers, so that a step in 2-D loads little more than its east neighbour.
  std::array<Values, slices> west;
  std::array<Values, slices> centre;
#pragma GCC unroll 8
  for (int n = 0; n < slices; ++n) {
    Real* row = rows[n + 1];
    west[n] = layout.template before_first<Values>(row);
    centre[n] = Values::load(row);
    layout.template after_last<Values>(row).store(row + size);
  }

  const auto step_column = [&](Count i) __attribute__((always_inline)) {
    Values before = Values::load(rows[0] + i);
#pragma GCC unroll 8
    for (int n = 0; n < slices; ++n) {
      const Real* u = rows[n + 1] + i;
      const Values east = Values::load(u + Values::size);
      const Values after = n + 1 < slices ? centre[n + 1] : Values::load(rows[n + 2] + i);
      if constexpr (Update::dimensions == 3) {
        const Values south = Values::load(u - Pitch);
        const Values north = Values::load(u + Pitch);
        update(Neighbourhood<Values>{centre[n], west[n], east, south, north, before, after})
            .store(rows[n] + i - Pitch);
      } else {
        update(Neighbourhood<Values>{centre[n], west[n], east, before, after, {}, {}})
            .store(rows[n] + i);
      }
      before = west[n] = centre[n];
      centre[n] = east;
    }
  };
  for (Count start = 0; start < size; start += line) {
    __builtin_prefetch(upcoming + start, 0, 2);
#pragma GCC unroll 4
    for (int lane = 0; lane < line; lane += Values::size) step_column(start + lane);
  }
}

// Those loops, whatever the update and the width of the registers.
template <class Real, int Dimensions>
class SimdRows {
 public:
  using RowLayout = SimdRowLayout<Real>;
  static constexpr int line = RowLayout::line;
  // Slices that are advanced together, sharing their loads.
  static constexpr int batch = Dimensions == 1 ? 1 : Dimensions == 2 ? 5 : 4;
  static constexpr int most_columns = line * (Dimensions == 1 ? 384 : Dimensions == 2 ? 144 : 48);
  static constexpr int longest_row =
      RowLayout(most_columns + 2 * uniform_depth(Dimensions), line).size();
  // Odd numbers of cache lines keep rows from colliding in the cache.
  static constexpr int pitch = ((longest_row / line + 1) | 1) * line;

  virtual ~SimdRows() = default;
  virtual RowLayout layout_for(int columns) const = 0;
  virtual void from_plain(RowLayout layout, const Real* plain, Real* row) const = 0;
  virtual void to_plain(RowLayout layout, const Real* row, Real* plain) const = 0;
  virtual void step_one(RowLayout layout, const std::array<Real*, 3>& rows,
                        const Real* upcoming) const = 0;
  virtual void step_batch(RowLayout layout, const std::array<Real*, batch + 2>& rows,
                          const Real* upcoming) const = 0;
};

template <class Update, int Bytes, class Real = typename Update::Real>
class SimdRowsOf final : public SimdRows<Real, Update::dimensions> {
  using Base = SimdRows<Real, Update::dimensions>;
  using RowLayout = SimdRowLayout<Real>;
  using Values = Lanes<Real, Bytes>;

 public:
  explicit SimdRowsOf(const Update& update) : update_(update) {}

  RowLayout layout_for(int columns) const override { return {columns, Values::size}; }
  void from_plain(RowLayout layout, const Real* plain, Real* row) const override {
    run_simd<Bytes>([=] { layout.template from_plain<Values>(plain, row); });
  }
  void to_plain(RowLayout layout, const Real* row, Real* plain) const override {
    run_simd<Bytes>([=] { layout.template to_plain<Values>(row, plain); });
  }
  void step_one(RowLayout layout, const std::array<Real*, 3>& rows,
                const Real* upcoming) const override {
    step(layout, rows, upcoming);
  }
  void step_batch(RowLayout layout, const std::array<Real*, Base::batch + 2>& rows,
                  const Real* upcoming) const override {
    step(layout, rows, upcoming);
  }

 private:
  template <class Rows>
  void step(RowLayout layout, const Rows& rows, const Real* upcoming) const {
    run_simd<Bytes>([&] { step_simd_rows<Values, Base::pitch>(update_, layout, rows, upcoming); });
  }

  Update update_;
};

}  // namespace nijimi::diffusion
