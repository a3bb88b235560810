#pragma once

#include "parallel/lanes.hpp"

namespace nijimi {

// The dimension-lifted transpose (Henretty and others, 2011): an order for the values of a row in
// which a register's east and west neighbours are the registers on either side, with no shuffles
// and no unaligned loads. The row is cut into as many pieces as a register has lanes, and each lane
// holds one piece. `Values` are Lanes of that many.
template <class Real>
class SimdRowLayout {
 public:
  static constexpr int line = 64 / sizeof(Real);

  // The row is made up to whole cache lines, and to at least one square of lanes.
  constexpr SimdRowLayout(int columns, int lanes)
      : lanes_(lanes), piece_(round_up(std::max(columns, lanes * lanes), line) / lanes) {}

  constexpr int size() const { return piece_ * lanes_; }
  int place(int column) const { return column % piece_ * lanes_ + column / piece_; }

  template <class Values>
  void from_plain(const Real* plain, Real* interleaved) const {
    by_squares(Values::size, [=, piece = piece_](Count n) {
      Values::transpose(plain + n, piece, interleaved + n * Values::size, Values::size);
    });
  }
  template <class Values>
  void to_plain(const Real* interleaved, Real* plain) const {
    by_squares(Values::size, [=, piece = piece_](Count n) {
      Values::transpose(interleaved + n * Values::size, Values::size, plain + n, piece);
    });
  }

  // A piece begins after the end of the one in the lane before, and a load that is off by one
  // number shifts every lane by one. The row's own ends get nonsense.
  template <class Values>
  Values before_first(const Real* interleaved) const {
    return Values::load(interleaved + size() - Values::size - 1);
  }
  template <class Values>
  static Values after_last(const Real* interleaved) {
    return Values::load(interleaved + 1);
  }

 private:
  template <class Visit>
  void by_squares(int lanes, const Visit& visit) const {
    const Count last = piece_ - lanes;
    for (Count n = 0; n < last; n += lanes) visit(n);
    visit(last);
  }

  int lanes_, piece_;
};

}  // namespace nijimi
