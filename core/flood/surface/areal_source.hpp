#pragma once

#include "flood/surface/frame_source.hpp"
#include "flood/surface/surface.hpp"
#include "model/cell_means.hpp"

namespace nijimi::flood {

// Rain or a property of the soil, in the case's own unit, over this rank's cells with data.
class ArealSource {
 public:
  // Frames, if there are any, stand for the value.
  ArealSource(const Domain& domain, const SurfaceState& land, const Value& value,
              const std::optional<RainFrames>& frames = {});

  // Takes its mean over each cell and the step.
  void set_time(const Period& step);

  CellValues values() const { return {everywhere_, by_cell_.data()}; }
  double highest() const { return highest_; }
  double sum_over_cells() const { return sum_; }

 private:
  void set_field(const Period& step);
  void add_up(const Period& step);

  const Domain& domain_;
  Terrain terrain_;
  const Value& value_;
  double cell_count_ = 0;
  std::optional<CellMeans> means_;
  std::optional<FrameSource> frames_;
  Box cells_;  // round those where the field is not 0
  Array<double> by_cell_;
  double everywhere_ = 0;
  double highest_ = 0;
  double sum_ = 0;
};

}  // namespace nijimi::flood
