#pragma once

#include "flood/surface/stage.hpp"
#include "parallel/loop.hpp"

namespace nijimi::flood {

struct TileTotals {
  StageTotals step;      // the wave is that at its end
  bool was_wet = false;  // after any stage
};

// The block cut into tiles, so that dry ones can be skipped.
struct Tiles {
  // A warp has two lanes of halo at each end.
  static constexpr int width = NIJIMI_ON_CUDA ? 28 : 32;
  // Two steps, so that both copies of the water are dry before a tile is left alone.
  static constexpr std::int8_t steps_awake = 2;
  static constexpr std::int8_t without_land = -1;
  static constexpr std::int8_t always_awake = 127;

  Box block;
  int height;
  Box places;
  std::int8_t* awake_for;  // by tile: for how many more steps it needs work
  TileTotals* totals;      // by tile
  bool skips_dry;

  constexpr bool is_awake(Count tile) const {
    return awake_for[tile] > (skips_dry ? 0 : without_land);
  }

  template <StageKind Kind>
  constexpr void add(Count tile, const StageTotals& stage) const {
    TileTotals& total = totals[tile];
    if (Kind != StageKind::corrector) total = {};
    total.step = {stage.fastest_wave, total.step.soaked + stage.soaked};
    total.was_wet = total.was_wet || stage.fastest_wave > 0;
  }

  constexpr Box cells(Count tile) const {
    const Cell place = places.cell_at(tile);
    const Cell lo{block.lo[0] + place[0] * width, block.lo[1] + place[1] * height, 0};
    return Box{lo, {lo[0] + width, lo[1] + height, 1}}.clipped(block);
  }

  // Those that have a cell of a box.
  constexpr Box places_over(const Box& box) const {
    const Box within = box.clipped(block);
    if (within.empty()) return {};
    return {{(within.lo[0] - block.lo[0]) / width, (within.lo[1] - block.lo[1]) / height, 0},
            {divide_up(within.hi[0] - block.lo[0], int{width}),
             divide_up(within.hi[1] - block.lo[1], height), 1}};
  }
};

}  // namespace nijimi::flood
