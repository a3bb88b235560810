#pragma once

#include "diffusion/sources.hpp"
#include "diffusion/surface.hpp"
#include "grid/halo.hpp"

namespace nijimi::diffusion {

// A case laid out on this rank's block: all but the unknown field. Every time scheme shares it.
// Flows here are per volume of one cell.
struct Physics {
  const DiffusionCase& problem;
  Partition partition;
  Layout layout;
  Halo halo;  // one cell deep
  Medium medium;
  Surface surface;
  Sources sources;
  double stable_step;  // the least of capacity over the sum of conductances; may be infinite

  Physics(const DiffusionCase& given, const Partition& blocks, const Layout& shape)
      : Physics(given, blocks, shape, Painting(given, shape)) {}

  void set_time(double time) {
    surface.set_time(time);
    sources.set_time(time);
  }

  // Brings u's halo, and whatever depends on u, up to date.
  template <class Real>
  void follow(const Field<Real>& u) const {
    halo.fill(u.values);
    medium.follow(u);
  }

  // Sets the block of u to the case's initial value.
  template <class Real>
  void set_initial(const Field<Real>& u) const {
    const Value& initial = problem.initial;
    if (initial.is_zero()) return fill(u.values, Real{0});
    fill_from_host(u, layout.block.clipped(initial.support.value_or(layout.block)),
                   [&](const Cell& cell) { return initial.in_cell(problem.grid, cell, 0); });
  }

  bool radiates() const;
  bool is_linear() const { return medium.tables.size() == 0 && !radiates(); }

 private:
  Physics(const DiffusionCase& given, const Partition& blocks, const Layout& shape,
          const Painting& painting);
};

}  // namespace nijimi::diffusion
