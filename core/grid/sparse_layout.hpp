#pragma once

#include "base/box.hpp"

namespace nijimi {

// Where a rank keeps the cells of a plane grid that has gaps. Rows are cut into strips, and those
// with a cell that counts are stored in order. All others share strip 0.
struct SparseLayout {
  static constexpr int strip = 16;
  static constexpr int halo = 2;

  Box block;
  Box covered;  // the block and its halo, in whole strips
  int strips_per_row = 0;
  const int* strips = nullptr;  // by place in `covered`: where each is stored

  constexpr Count place_of(int i, int j) const {
    return Count{j - covered.lo[1]} * strips_per_row +
           static_cast<unsigned>(i - covered.lo[0]) / strip;
  }
  constexpr int within_strip(int i) const {
    return static_cast<int>(static_cast<unsigned>(i - covered.lo[0]) % strip);
  }

  constexpr bool stores(int i, int j) const { return strips[place_of(i, j)] != 0; }
  constexpr Count offset(int i, int j) const {
    return Count{strips[place_of(i, j)]} * strip + within_strip(i);
  }
  constexpr Count offset(const Cell& cell) const { return offset(cell[0], cell[1]); }
};

}  // namespace nijimi
