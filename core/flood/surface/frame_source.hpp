#pragma once

#include "flood/surface/domain.hpp"
#include "parallel/loop.hpp"

namespace nijimi::flood {

// Brings frames of rain onto this rank's cells. Each cell gets its share of each pixel over it, so
// no rain is lost or made.
class FrameSource {
 public:
  static constexpr double bytes_per_cell = 2 * sizeof(Count) + sizeof(double);

  // Refuses a gap over any cell with data in any frame of the run, unless gaps are dry.
  FrameSource(const Domain& domain, const RainFrames& rain);

  // Sets a field to the rain at a time, unless it has that already. Returns whether it did.
  bool update(double time, const Array<double>& field);

 private:
  void require_data(const Domain& domain, const std::vector<std::optional<Cell>>& cell_under) const;

  const RainFrames& rain_;
  Box window_;
  const RainFrames::Spell* spell_ = nullptr;
  Array<Count> firsts_;  // by cell: where its shares begin
  Array<Count> pixels_;
  Array<double> parts_;
};

}  // namespace nijimi::flood
