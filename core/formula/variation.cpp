#include "formula/variation.hpp"

#include <algorithm>
#include <bit>

namespace nijimi::formula {

Variation Variation::times(const Variation& other) const {
  const auto by = Encloser::times;
  const Enclosure range =
      Encloser::multiply(Enclosure::between(lo, hi), Enclosure::between(other.lo, other.hi));
  return {range.lo, range.hi, by(swing, other.size()) + by(other.swing, size()),
          by(bend, other.size()) + by(other.bend, size()) + by(swing, other.swing) / 4,
          work + other.work};
}

// An enclosure of a wide extent pairs the steepest slope with the fastest argument, though they
// lie far apart. So the piece with the largest bound is halved, a fixed number of times.
Variation variation_in_time(const Formula& formula, const Extent& extent, const Point& spacing) {
  struct Piece {
    Extent extent;
    Enclosure f;
    int widest;  // the axis, or −1 if it is no wider than a cell
  };
  const auto piece_of = [&](const Extent& part) {
    int widest = -1;
    double cells = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double across = part.width(axis) / greater(spacing[axis], 1e-9 * extent.width(axis));
      if (!has(formula.variables(), axis) || !(across > cells)) continue;
      widest = axis;
      cells = across;
    }
    return Piece{part, enclose(formula.program(), part, in_time, cells), widest};
  };
  const auto looseness = [](const Piece& piece) { return piece.f.swing(); };

  std::vector<Piece> pieces{piece_of(extent)};
  const int axes = std::popcount(formula.variables() & in_space);
  for (int halvings = 0; halvings < 24 * axes * axes; ++halvings) {
    Piece& worst = *std::ranges::max_element(pieces, {}, looseness);
    if (worst.widest < 0 || worst.f.swing() == 0) break;
    const Extent whole = worst.extent;
    const int axis = worst.widest;
    worst = piece_of(whole.with_range(axis, whole.lo[axis], whole.at(axis, 0.5)));
    pieces.push_back(piece_of(whole.with_range(axis, whole.at(axis, 0.5), whole.hi[axis])));
  }

  Variation result{infinity, -infinity, 0, 0, 2 * static_cast<int>(pieces.size()) - 1};
  for (const Piece& piece : pieces) {
    result = {lesser(result.lo, piece.f.lo), greater(result.hi, piece.f.hi),
              greater(result.swing, piece.f.swing()), greater(result.bend, piece.f.bend()),
              result.work};
  }
  return result;
}

}  // namespace nijimi::formula
