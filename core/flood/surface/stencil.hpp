#pragma once

// The scheme cell by cell, as a textbook has it: each cell works out all that it needs by itself.

#include "flood/surface/stage.hpp"

namespace nijimi::flood {

// The cells along one axis. `Source` gives the water at an offset.
template <int Order, class Real, class Source>
struct Stencil {
  const Terrain& terrain;
  const Source& source;
  int axis;

  NIJIMI_INLINE Water<Real> water(const Cell& cell) const {
    const Water<Real> along_x = source[terrain.layout.offset(cell)];
    return axis == 0 ? along_x : along_x.turned();
  }

  NIJIMI_INLINE double ground(const Cell& cell) const {
    return terrain.ground[terrain.layout.offset(cell)];
  }

  NIJIMI_INLINE Change<Real> change_after(const Cell& cell) const {
    const Cell next = shifted(cell, axis, 1);
    return change_between(water(cell), water(next), static_cast<Real>(ground(next) - ground(cell)));
  }

  NIJIMI_ROUTINE Reconstruction<Real> faces(const Cell& cell) const {
    return reconstruct<Order>(
        water(cell), change_after(shifted(cell, axis, -1)), change_after(cell),
        terrain.marks_of(terrain.layout.offset(cell)).along(axis, water(cell).depth));
  }

  NIJIMI_ROUTINE FaceFlow<Real> flow_after(const Cell& cell, Real fastest) const {
    return flow_between<Order>(faces(cell).after, faces(shifted(cell, axis, 1)).before,
                               change_after(cell), fastest);
  }

  NIJIMI_INLINE Gain<Real> gain(const Cell& cell, Real fastest) const {
    return less_flow(gain_from(flow_after(shifted(cell, axis, -1), fastest), faces(cell).push),
                     flow_after(cell, fastest));
  }
};

template <class Real, StageKind Kind>
NIJIMI_INLINE StageTotals step_cell(const Stage<Real, Kind>& stage, const Cell& place) {
  const Terrain& terrain = stage.terrain;
  const Count cell = terrain.layout.offset(place);
  if (terrain.ground[cell] >= wall_height) return {};
  using Along = Stencil<order_of(Kind), Real, WaterArrays<Real>>;
  const Gain<Real> x = Along{terrain, stage.from, 0}.gain(place, stage.fastest_outflow[0]);
  const Gain<Real> y = Along{terrain, stage.from, 1}.gain(place, stage.fastest_outflow[1]);
  Gain<Real> gain = stage.joined(x, y);
  if (terrain.marks_of(cell).controls() != 0) gain = stage.with_controls(gain, cell);
  const CellRecord<Real> record = stage.record_of(cell, terrain.manning_of(cell));
  const CellOutcome<Real> outcome =
      stage.advance(cell, dither_at(stage.dither, place[0], place[1]), stage.from[cell], gain,
                    stage.weather_at(cell), record);
  stage.update_maps(cell, outcome, record, stage.flood_record_of(cell));
  stage.weather.soak(cell, outcome.soaked);
  return {outcome.wave, outcome.soaked};
}

}  // namespace nijimi::flood
