#pragma once

#include "diffusion/physics/medium.hpp"
#include "model/cell_means.hpp"

namespace nijimi::diffusion {

// The sources that do not vary in both space and time.
struct SourceTerms {
  Array<const double> by_material;  // those that are the same all over their material
  Field<const double> by_cell;      // the others; exists only if there are any

  KOKKOS_FORCEINLINE_FUNCTION double at(Count cell, int material) const {
    return by_cell.exists() ? by_material(material) + by_cell[cell] : by_material(material);
  }

  // Times the volume, in any solved cell of the block.
  KOKKOS_INLINE_FUNCTION double in_whole(const Medium& medium, Count cell) const {
    const IrregularCell* own = medium.irregular.find(cell);
    if (own == nullptr) return at(cell, medium.material[cell]) * medium.sizes.volume(cell);
    double heat = by_cell.exists() ? by_cell[cell] * medium.sizes.volume(cell) : 0;
    for (int n = own->first_share; n < own->end_share; ++n)
      heat += by_material(medium.irregular.shares(n).material) * medium.irregular.shares(n).heated;
    return heat;
  }
};

// The sources that do. They often act on a few cells only, so they are added apart.
struct MovingSources {
  Field<const double> by_cell;
  Box cells;  // all the rest are 0

  KOKKOS_FORCEINLINE_FUNCTION double in_whole(const Medium& medium, Count cell) const {
    return by_cell.exists() ? by_cell[cell] * medium.sizes.volume(cell) : 0;
  }
};

// What an irregular cell gains from its neighbours and those sources.
template <class Real>
KOKKOS_INLINE_FUNCTION double irregular_gain(const Medium& medium, const SourceTerms& sources,
                                             const Field<const Real>& u, Count cell) {
  double gain = sources.in_whole(medium, cell);
  for (int side = 0; side < 2 * medium.dimensions; ++side)
    gain += medium.inflow(cell, side, u[cell], u[cell + u.layout.step(side)]);
  return gain;
}

// Heat made per volume and time, as its mean over each cell.
class Sources {
 public:
  // Of the materials' own sources, or else of one material with another.
  Sources(const DiffusionCase& problem, const Medium& medium, const Halo& halo,
          const MaterialMap& material_map, int only_material = -1, const Value* other = nullptr);

  const SourceTerms& on_device() const { return device_; }
  const MovingSources& moving() const { return moving_; }
  void set_time(const TimeAverage& when);

  bool vary_by_material() const { return materials_vary_; }

  // The sources that are the same all over their material, and a 0 for what lies beyond a wall.
  std::vector<double> by_material_at(const TimeAverage& when) const;

  // The integral over this rank's cells: now, or with other sources by material.
  Flows total() const { return total_with(by_material_); }
  Flows total_with(const std::vector<double>& by_material) const;

  // The same of one material, at an instant. It may change what set_time has set.
  double power_of(int material, double time);

 private:
  CellMeans means_of(int material) const;
  IsMaterial regular_cells_of(int material) const {
    return {medium_.material, medium_.irregular, material};
  }
  void add_fixed(int material, const CutPlan& cuts, const Field<double>& by_cell) const;
  Box add_shares(int material, const TimeAverage& when, const Field<double>& by_cell) const;
  Box add_moving(int material, CellMeans& means, const TimeAverage& when);
  Flows checked_total(const Field<double>& by_cell, const Box& cells, const Period& period,
                      int material) const;

  const DiffusionCase& case_;
  Medium medium_;
  std::vector<Value> values_;      // by material
  std::vector<double> per_value_;  // what turns each into a source per volume
  Array<const Bounds> share_bounds_;
  SourceTerms device_;
  MovingSources moving_;
  Array<double> by_material_on_device_;
  Field<double> moving_by_cell_;
  std::vector<std::pair<int, CellMeans>> moving_means_;  // by material
  std::vector<double> volumes_in_block_;
  bool materials_vary_ = false;
  std::vector<double> by_material_;
  std::vector<double> fixed_powers_;  // by material
  Flows fixed_total_, moving_total_;
};

}  // namespace nijimi::diffusion
