#pragma once

// The reference method: Views hold u and v, and one parallel_for does the 5-point update. The tuned
// schedules call the same update in another order, and so give the same bits.

#include <cmath>

#include "parallel/kokkos.hpp"

namespace nijimi::diffusion {

using std::fma;

// Of one cell, or of a CPU register's worth of cells.
template <class Real>
struct Neighbourhood {
  Real centre, west, east, south{}, north{}, below{}, above{};
};

// Forward Euler in one material:  v = u + α (W + E + S + N − 4u), and likewise in 1-D and 3-D.
template <class Number, int Dimensions>
struct IsotropicUpdate {
  using Real = Number;
  static constexpr int dimensions = Dimensions;
  Real alpha;

  template <class Values = Real>
  KOKKOS_FORCEINLINE_FUNCTION Values operator()(const Neighbourhood<Values>& u) const {
    return fma(alpha, laplacian(u), u.centre);
  }

  template <class Values>
  KOKKOS_FORCEINLINE_FUNCTION static Values laplacian(const Neighbourhood<Values>& u) {
    // One cell's W + N is another's E + S, so a schedule that holds both rows adds them once.
    Values around = Dimensions == 1 ? u.west + u.east : (u.west + u.north) + (u.east + u.south);
    if constexpr (Dimensions == 3) around = around + (u.below + u.above);
    return fma(Real{-2 * Dimensions}, u.centre, around);
  }
};

// `cells` of v become what u is after one step. Beyond them, u has a ring of ghost cells.
template <class Update, class Real>
void reference_step(const Update& update, const View<const Real**>& u, const View<Real**>& v,
                    const Box& cells) {
  using Policy = Kokkos::MDRangePolicy<Execution, XFastest<2>, Kokkos::IndexType<int>>;
  const Policy policy({cells.lo[0], cells.lo[1]}, {cells.hi[0], cells.hi[1]}, {tile_width, 4});
  Kokkos::parallel_for(
      "nijimi::diffusion::reference", policy, KOKKOS_LAMBDA(int i, int j) {
        v(i, j) = update({u(i, j), u(i - 1, j), u(i + 1, j), u(i, j - 1), u(i, j + 1)});
      });
}

}  // namespace nijimi::diffusion
