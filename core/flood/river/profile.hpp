#pragma once

#include <vector>

#include "base/inline.hpp"
#include "base/order.hpp"
#include "flood/case.hpp"
#include "flood/surface/arithmetic.hpp"

namespace nijimi::flood {

// From `level` up to the next row, a width and a perimeter that grow linearly, and the width's
// integral. For a cross-section that is the wetted area. For a pool, the width is its area in plan
// and the integral is its volume.
struct ProfileRow {
  double level = 0;
  double integral = 0;
  double width = 0;
  double width_slope = 0;
  double perimeter = 0;
  double perimeter_slope = 0;

  // Of a cross-section: R^(2/3) / n.
  NIJIMI_INLINE double speed_on_unit_slope(double manning) const {
    if (!(integral > 1e-20)) return 0;
    const double radius = integral / perimeter;
    return radius * inverse_cube_root(radius) / manning;
  }

  constexpr ProfileRow raised_to(double new_level) const {
    const double rise = new_level - level;
    return {new_level,
            integral + rise * (width + rise * width_slope / 2),
            width + rise * width_slope,
            width_slope,
            perimeter + rise * perimeter_slope,
            perimeter_slope};
  }
};

struct Profile {
  const ProfileRow* rows;
  int count;

  constexpr double bottom() const { return rows[0].level; }

  constexpr ProfileRow at(double level) const {
    if (level < bottom()) return {level};
    int row = count - 1;
    while (rows[row].level > level) --row;
    return rows[row].raised_to(level);
  }

  // Where water with this total head passes the most: A √(2g (head − level)) is greatest.
  NIJIMI_INLINE ProfileRow critical_for(double head) const {
    ProfileRow best{head};
    for (int n = 0; n < count && rows[n].level < head; ++n) {
      const ProfileRow& row = rows[n];
      const double above = head - row.level;
      const double linear = 3 * row.width - 2 * above * row.width_slope;
      const double constant = greater(2 * above * row.width - row.integral, 0);
      const double root = std::sqrt(linear * linear + 10 * row.width_slope * constant);
      const double rise = linear > 0            ? 2 * constant / (linear + root)
                          : row.width_slope > 0 ? (root - linear) / (5 * row.width_slope)
                                                : 0;
      const ProfileRow tried =
          row.raised_to(lesser(row.level + rise, n + 1 < count ? rows[n + 1].level : head));
      if (tried.integral * tried.integral * (head - tried.level) >
          best.integral * best.integral * (head - best.level))
        best = tried;
    }
    return best;
  }

  NIJIMI_INLINE double level_holding(double integral) const {
    int n = count - 1;
    while (n > 0 && rows[n].integral > integral) --n;
    const ProfileRow& row = rows[n];
    const double more = integral - row.integral;
    if (!(more > 0)) return row.level;
    return row.level +
           2 * more / (row.width + std::sqrt(row.width * row.width + 2 * row.width_slope * more));
  }
};

// Of the part of a survey between two of its points, by the depth over the survey's bed. Only the
// survey's own ends are walls.
std::vector<ProfileRow> section_rows(const Survey& survey, std::size_t first, std::size_t last);

// The points that bound a survey's channel: those given, or else the tops of its banks.
std::array<std::size_t, 2> channel_of(const Survey& survey);

// The lowest point of a survey between two offsets.
Survey::Sounding lowest_between(const Survey& survey, double from, double to);

// Adds `length` metres of a section to a pool. Its bed is at `lift`.
void add_to_pool(std::vector<ProfileRow>& pool, const Profile& section, double length, double lift);

}  // namespace nijimi::flood
