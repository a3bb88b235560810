#pragma once

#include "base/sum.hpp"
#include "diffusion/painting.hpp"
#include "grid/field.hpp"

namespace nijimi::diffusion {

struct SourceTerms {
  Array<double> by_material;  // sources that are the same all over their material
  Field<double> by_cell;      // the others; exists only if there are any

  KOKKOS_FORCEINLINE_FUNCTION double at(Count cell, int material) const {
    return by_cell.exists() ? by_material(material) + by_cell[cell] : by_material(material);
  }
};

// Heat made per volume and time.
class Sources {
 public:
  Sources(const DiffusionCase& problem, const Layout& layout, const Painting& painting);

  const SourceTerms& on_device() const { return device_; }
  void set_time(double time);

  bool vary_by_material() const { return materials_vary_; }

  // The sources that are the same all over their material, and a 0 for what lies beyond a wall.
  std::vector<double> by_material_at(double time) const;

  // The sum over this rank's cells: now, or with other sources by material.
  Flows total() const { return total_with(by_material_); }
  Flows total_with(const std::vector<double>& by_material) const;

 private:
  void sample_cells(const std::vector<std::uint8_t>& material, double time);

  const DiffusionCase& case_;
  SourceTerms device_;
  std::vector<double> cells_in_block_;
  std::vector<std::uint8_t> material_;  // kept only if cells must be sampled again
  bool materials_vary_ = false;
  std::vector<double> by_material_;
  Flows cell_total_;
};

}  // namespace nijimi::diffusion
