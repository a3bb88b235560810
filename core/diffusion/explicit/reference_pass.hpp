#pragma once

// What reference.hpp leaves out: the ghost cells, and the same step in one and three dimensions.

#include "diffusion/explicit/uniform_pass.hpp"

namespace nijimi::diffusion {

template <class Update>
void set_ghost_cells(const UniformPass<Update>& pass, const Field<typename Update::Real>& u) {
  constexpr int sides = 2 * Update::dimensions;
  constexpr Count run = NIJIMI_ON_HOST ? 16 : 1;
  Count longest = 0;
  for (int side = 0; side < sides; ++side)
    longest = std::max(longest, pass.at_wall(u.layout.block, side).count());
  for_each_index(
      "nijimi::diffusion::ghosts", divide_up(longest, run), KOKKOS_LAMBDA(Count n) {
        for (int side = 0; side < sides; ++side) {
          const Box cells = pass.at_wall(u.layout.block, side);
          double sum = 0;
          for (Count face = n * run; face < std::min((n + 1) * run, cells.count()); ++face) {
            const Count cell = u.layout.offset(cells.cell_at(face));
            u[cell + u.layout.step(side)] = pass.walls[side].ghost(u[cell], sum);
          }
          pass.add_to_tally(side, n, sum);
        }
      });
}

template <class Update, class Real>
void reference_step(const Update& update, const View<const Real*>& u, const View<Real*>& v,
                    const Box& cells) {
  Kokkos::parallel_for(
      "nijimi::diffusion::reference", Range(cells.lo[0], cells.hi[0]), KOKKOS_LAMBDA(Count i) {
        v(i) = update({u(i), u(i - 1), u(i + 1)});
      });
}

template <class Update, class Real>
void reference_step(const Update& update, const View<const Real***>& u, const View<Real***>& v,
                    const Box& cells) {
  const auto [lo, hi] = cells;
  const Tiled<3> policy({lo[0], lo[1], lo[2]}, {hi[0], hi[1], hi[2]}, {tile_width, 4, 1});
  Kokkos::parallel_for(
      "nijimi::diffusion::reference", policy, KOKKOS_LAMBDA(int i, int j, int k) {
        v(i, j, k) = update({u(i, j, k), u(i - 1, j, k), u(i + 1, j, k), u(i, j - 1, k),
                             u(i, j + 1, k), u(i, j, k - 1), u(i, j, k + 1)});
      });
}

template <class Update>
void reference_pass(const UniformPass<Update>& pass) {
  constexpr int rank = Update::dimensions;
  const Cell first = pass.to.layout.stored.lo;
  with_subnormals_flushed([&] {
    reference_step(pass.update, as_view<rank>(pass.from), as_view<rank>(pass.to),
                   pass.cells.moved({-first[0], -first[1], -first[2]}));
  });
}

}  // namespace nijimi::diffusion
