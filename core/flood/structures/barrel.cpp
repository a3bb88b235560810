#include "flood/structures/barrel.hpp"

#include <numbers>

#include "flood/surface/shallow_water.hpp"

namespace nijimi::flood {
namespace {

constexpr double entrance_loss = 0.5;
// Turns Q / (A √D) in SI units into the intensity that HDS-5 is written in.
constexpr double intensity_unit = 1.811;

}  // namespace

// The inlet is one of the Federal Highway Administration's HDS-5: a concrete pipe with a square
// edge in a headwall, or a box with wing walls at 90°.
Barrel::Barrel(const Culvert& culvert)
    : height_(culvert.height),
      length_(distance_in_plan(culvert.ends[0], culvert.ends[1])),
      manning_(culvert.manning),
      orifice_loss_(culvert.is_round ? 0.0398 : 0.04),
      orifice_centre_(culvert.is_round ? 0.67 : 0.8) {
  const double slice = height_ / slices;
  const auto width_at = [&](double depth) {
    return culvert.is_round ? 2 * std::sqrt(std::max(depth * (height_ - depth), 0.0))
                            : culvert.width;
  };
  by_depth_[0].perimeter = width_at(0);
  for (int n = 1; n <= slices; ++n) {
    const double spread = width_at(n * slice) - width_at((n - 1) * slice);
    by_depth_[n] = {by_depth_[n - 1].area + slice * width_at((n - 0.5) * slice),
                    by_depth_[n - 1].perimeter + std::sqrt(spread * spread + 4 * slice * slice)};
  }
  const double area = height_ * culvert.width * (culvert.is_round ? std::numbers::pi / 4 : 1);
  const double area_scale = area / by_depth_.back().area;
  for (int n = 0; n <= slices; ++n) {
    by_depth_[n].area *= area_scale;
    // A box's roof is wetted over the last tenth of its height, so that nothing jumps.
    by_depth_[n].perimeter += width_at(height_) * std::max(10.0 * n / slices - 9, 0.0);
  }

  const double discharge_unit = area * std::sqrt(height_) / intensity_unit;
  inlet_rating_.push_back({0, 0});
  for (int n = 1; n < slices; ++n) {
    const double mean_depth = by_depth_[n].area / width_at(n * slice);
    const double critical = by_depth_[n].area * std::sqrt(gravity * mean_depth);
    const double intensity = critical / discharge_unit;
    if (intensity > 3.5) break;
    const double loss = culvert.is_round ? 0.0098 * intensity * intensity
                                         : 0.061 * std::sqrt(intensity * std::sqrt(intensity));
    inlet_rating_.push_back({n * slice + mean_depth / 2 + loss * height_, critical});
  }
  inlet_rating_.push_back({(orifice_centre_ + 16 * orifice_loss_) * height_, 4 * discharge_unit});
}

Barrel::Wetted Barrel::wetted(double depth) const {
  const double place = std::clamp(depth / height_, 0.0, 1.0) * slices;
  const int n = std::min(static_cast<int>(place), slices - 1);
  const auto [low, high] = std::pair{by_depth_[n], by_depth_[n + 1]};
  return {low.area + (place - n) * (high.area - low.area),
          low.perimeter + (place - n) * (high.perimeter - low.perimeter)};
}

double Barrel::inlet_control(double headwater) const {
  const auto high = std::ranges::upper_bound(inlet_rating_, headwater, {}, &RatingRow::level);
  if (high == inlet_rating_.end()) {
    return inlet_rating_.back().discharge / 4 *
           std::sqrt((headwater / height_ - orifice_centre_) / orifice_loss_);
  }
  const RatingRow& low = *(high - 1);
  return low.discharge +
         (high->discharge - low.discharge) * (headwater - low.level) / (high->level - low.level);
}

// The head pays for the entrance, the barrel's friction and the speed at the exit. A free exit has
// the depth that passes the most, which is found by golden section.
double Barrel::outlet_control(double headwater, double tailwater, double fall) const {
  const double entrance = wetted(headwater).area;
  const auto discharge_with = [&](double exit_depth) {
    const double head = headwater + fall - std::max(exit_depth, tailwater);
    const double exit = wetted(exit_depth).area;
    if (!(head > 0 && exit > 0)) return 0.0;
    const Wetted barrel = wetted((2 * std::min(headwater, 1.25 * height_) + exit_depth) / 3);
    const double root = inverse_cube_root(barrel.area / barrel.perimeter);
    const double friction =
        2 * gravity * manning_ * manning_ * length_ * (root * root) * (root * root);
    return std::sqrt(2 * gravity * head /
                     (entrance_loss / (entrance * entrance) +
                      friction / (barrel.area * barrel.area) + 1 / (exit * exit)));
  };
  double low = std::max(tailwater, 0.0);
  double high = std::min(height_, headwater + fall);
  if (low >= high) return discharge_with(high);
  const double at_tailwater = discharge_with(low);
  constexpr double golden = std::numbers::phi - 1;
  double inner = low + golden * (high - low);
  double best = discharge_with(inner);
  for (int round = 0; round < 12; ++round) {
    const double other = low + high - inner;
    const double tried = discharge_with(other);
    const double worse = tried > best ? std::exchange(inner, other) : other;
    best = std::max(best, tried);
    (worse < inner ? low : high) = worse;
  }
  return std::max(best, at_tailwater);
}

double Barrel::discharge(double headwater, double tailwater, double fall) const {
  if (!(headwater > still_depth)) return 0;
  return std::min(inlet_control(headwater), outlet_control(headwater, tailwater, fall));
}

}  // namespace nijimi::flood
