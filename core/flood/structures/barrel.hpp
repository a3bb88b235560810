#pragma once

#include "flood/case.hpp"

namespace nijimi::flood {

// The hydraulics of a culvert: the lesser of what its inlet and its barrel let through.
class Barrel {
 public:
  explicit Barrel(const Culvert& culvert);

  // For depths above the inverts at its two ends, the outlet's being lower by `fall`.
  double discharge(double headwater, double tailwater, double fall) const;

  double inlet_control(double headwater) const;
  double outlet_control(double headwater, double tailwater, double fall) const;

 private:
  struct Wetted {
    double area, perimeter;
  };
  static constexpr int slices = 128;

  Wetted wetted(double depth) const;

  double height_, length_, manning_;
  std::array<Wetted, slices + 1> by_depth_{};
  std::vector<RatingRow> inlet_rating_;  // until the inlet is drowned
  double orifice_loss_, orifice_centre_;
};

}  // namespace nijimi::flood
