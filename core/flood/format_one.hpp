#pragma once

#include "flood/fields.hpp"

namespace nijimi::flood {

// Brings the state of a checkpoint in format 1 up to date. That had no hazard or peaks. It gave a
// river the width of its nearest survey, so a few cells may have changed sides; it had a velocity
// only on land.
class FormatOneMigration {
 public:
  explicit FormatOneMigration(const Domain& domain) : domain_(domain) {}

  // Sees each field of any checkpoint as it is read.
  void observe(const std::string& field, const Box& box, std::span<const double> values);

  // After those, if it is in format 1. Every rank calls it.
  void apply(const Flood& flood, Gauges& gauges) const;

 private:
  const Domain& domain_;
  std::map<Cell, double> now_channel_;  // with the depth that each had as land
  std::vector<Cell> now_land_;
};

}  // namespace nijimi::flood
