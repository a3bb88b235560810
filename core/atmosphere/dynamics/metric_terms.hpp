#pragma once

// The two places where sloping levels enter the dynamics. Both the slow and the fast steps use
// them.

#include "atmosphere/dynamics/mesh.hpp"

namespace nijimi::atmosphere {

// ρ (u ∂h/∂x + v ∂h/∂y) at a cell's centre. It has the slopes that the pressure's force has; with
// any others, sound grows over rough ground.
template <class Real>
NIJIMI_INLINE Real flux_up_slope(const Mesh<Real>& mesh, const std::array<const Real*, 3>& momentum,
                                 Offset cell, Offset column) {
  const auto& lift = mesh.ground.lift;
  return std::fma(lift[0][column], momentum[0][cell], lift[1][column] * momentum[0][cell + 1]) +
         std::fma(lift[2][column], momentum[1][cell],
                  lift[3][column] * momentum[1][cell + mesh.north]);
}

// Ω = ρw − ρu ∂z/∂x − ρv ∂z/∂y on a face, from ρw there and flux_up_slope on either side.
template <class Real>
NIJIMI_INLINE Real flux_across(const Level<Real>& level, Real upward, Real below, Real above) {
  return level.is_aloft * std::fma(-level.face_decay, level.on_face(below, above), upward);
}

// −J ∂p/∂x at fixed height, or the same along y, on a cell's lower face.
template <int Axis, class Real>
NIJIMI_INLINE Real pressure_force(const Mesh<Real>& mesh, const Site<Real>& at,
                                  const Real* pressure) {
  const Real* here = pressure + at.cell;
  const Real* behind = here - mesh.step(Axis);
  const Real both = here[0] + behind[0];
  const Real rises = std::fma(here[mesh.up] + behind[mesh.up] - both, at.level[1].per_gap,
                              (both - (here[-mesh.up] + behind[-mesh.up])) * at.level->per_gap);
  return std::fma(mesh.ground.face_slope[Axis][at.column] * (Real{0.25} * at.level->decay), rises,
                  mesh.ground.face_reach[Axis][at.column] * (behind[0] - here[0]));
}

// With that, it makes the slope's part −∂z/∂x (gρ′ − ⟨∂p′/∂z + gρ′⟩). Air in hydrostatic balance
// then needs no vertical derivative at the ground; with one, round-off grows into a gale.
template <int Axis, class Real>
NIJIMI_INLINE Real weight_force(const Mesh<Real>& mesh, const Site<Real>& at, const Real* mass) {
  const auto beside = [&](Offset cell)
                          NIJIMI_INLINE_LAMBDA { return mean_behind(mass, cell, mesh.step(Axis)); };
  const Real own = beside(at.cell);
  const Real on_faces =
      mean(at.level[0].is_aloft * at.level[0].on_face(beside(at.cell - mesh.up), own),
           at.level[1].is_aloft * at.level[1].on_face(own, beside(at.cell + mesh.up)));
  return mesh.ground.face_slope[Axis][at.column] * (at.level->decay * mesh.gravity) *
         (on_faces - own);
}

}  // namespace nijimi::atmosphere
