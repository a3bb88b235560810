#pragma once

// Conductivities and capacities that depend on u.

#include "base/inline.hpp"
#include "base/order.hpp"
#include "diffusion/case.hpp"

namespace nijimi::diffusion {

struct ValueAndSlope {
  double value;
  double slope;
};

// Of a function that rises from `low` to `high`: Newton's method, or else bisection.
template <class Function>
constexpr double find_root(const Function& function, double low, double high, double guess) {
  const double resolution = 2e-16 * greater(-low, high);
  for (int round = 0; round < 200 && high - low > resolution; ++round) {
    const auto [value, slope] = function(guess);
    if (value == 0) break;
    (value < 0 ? low : high) = guess;
    const double next = guess - value / slope;
    if (greater(next - guess, guess - next) <= resolution) return next;
    guess = next > low && next < high && round % 8 != 7 ? next : (low + high) / 2;
  }
  return guess;
}

// A stretch of a table, in which it is linear.
struct TablePiece {
  double from, to;
  double anchor, value, slope;

  constexpr double at(double u) const { return value + slope * (u - anchor); }
  constexpr bool holds(double u) const { return from <= u && u < to; }
};

// With a level piece beyond each end, for u measured from `reference`.
inline std::vector<TablePiece> pieces_of(const std::vector<TablePoint>& table, double reference) {
  constexpr double endless = std::numeric_limits<double>::infinity();
  std::vector<TablePiece> pieces;
  for (const TablePoint& point : table) {
    const double u = point.u - reference;
    if (pieces.empty()) pieces.push_back({-endless, endless, u, point.value, 0});
    TablePiece& last = pieces.back();
    last.to = u;
    if (u > last.anchor) last.slope = (point.value - last.value) / (u - last.anchor);
    pieces.push_back({u, endless, u, point.value, 0});
  }
  return pieces;
}

// A table, or a constant.
struct Property {
  double largest = 0;  // without a table, the constant
  const TablePiece* pieces = nullptr;
  int piece_count = 0;

  constexpr bool has_table() const { return piece_count > 0; }

  constexpr const TablePiece* piece_at(double u) const {
    int low = 0;
    for (int high = piece_count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (pieces[middle].from <= u ? low : high) = middle;
    }
    return pieces + low;
  }

  constexpr double at(double u) const {
    return has_table() ? greater(piece_at(u)->at(u), 0) : largest;
  }
  // Never quite 0, since Newton's method divides by it.
  constexpr double at_least_a_trace(double u) const { return greater(at(u), 1e-12 * largest); }

  constexpr double mean(double a, double b) const {
    if (!has_table()) return largest;
    const double low = lesser(a, b);
    const double high = greater(a, b);
    const TablePiece* piece = piece_at(low);
    if (!(high > piece->to)) return piece->at((low + high) / 2);
    double sum = 0;
    double from = low;
    while (from < high) {
      const double to = lesser(piece->to, high);
      sum += (to - from) * piece->at((from + to) / 2);
      from = piece++->to;
    }
    return sum / (high - low);
  }
  constexpr double integral(double from, double to) const { return mean(from, to) * (to - from); }
};

// The v for which  storing (v − u) + conducting ∫ table from u to v  is `amount`.
NIJIMI_ROUTINE double absorb(const Property& table, double u, double storing, double conducting,
                             double amount) {
  const bool rises = amount > 0;
  for (const TablePiece* piece = table.piece_at(u); amount != 0; piece += rises ? 1 : -1) {
    const double end = rises ? piece->to : piece->from;
    const double slope = storing + conducting * greater(piece->at(u), 0);
    if (!std::isfinite(end)) return slope > 0 ? u + amount / slope : u;
    const double room = (end - u) * (storing + conducting * piece->at((u + end) / 2));
    if (std::abs(room) >= std::abs(amount)) {
      const double spread = greater(slope * slope + 2 * conducting * piece->slope * amount, 0);
      return u + 2 * amount / (slope + std::sqrt(spread));
    }
    amount -= room;
    u = end;
  }
  return u;
}

// A material's capacity, with its latent heat spread over its melting range; empty if constant.
inline std::vector<TablePiece> capacity_pieces_of(const Material& material, double reference) {
  if (!material.melting) return pieces_of(material.capacity_table, reference);
  const Melting& melting = *material.melting;
  const double from = melting.from - reference;
  const double to = from + melting.range(material.capacity);
  const std::vector<TablePoint> constant{{melting.from, material.capacity}};
  std::vector<TablePiece> pieces;
  for (const TablePiece& piece :
       pieces_of(material.capacity_table.empty() ? constant : material.capacity_table, reference)) {
    const std::array ends{piece.from, std::clamp(from, piece.from, piece.to),
                          std::clamp(to, piece.from, piece.to), piece.to};
    for (int n = 0; n < 3; ++n) {
      const double latent = n == 1 ? melting.latent_heat / (to - from) : 0;
      if (ends[n] < ends[n + 1])
        pieces.push_back({ends[n], ends[n + 1], piece.anchor, piece.value + latent, piece.slope});
    }
  }
  return pieces;
}

}  // namespace nijimi::diffusion
