#include "atmosphere/moisture/physics.hpp"

#include "atmosphere/moisture/column.hpp"
#include "atmosphere/moisture/condensation.hpp"
#include "atmosphere/moisture/kessler.hpp"
#include "parallel/fused_loop.hpp"

namespace nijimi::atmosphere {
namespace {

// Most air is, and this pass goes along rows, which is far quicker than up columns.
template <class Real>
struct MarkClearAir {
  AllColumns<Real> all;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    all.was_clear[all.mesh.site(i, level, j).cell] =
        Column<Real>(all, i, j).parcel(level).is_clear() ? 1 : 0;
  }
};

template <class Scheme, class Real>
struct AdvanceColumn {
  AllColumns<Real> all;
  Box feet;
  double seconds;

  NIJIMI_INLINE void operator()(Count n) const {
    const Cell foot = feet.cell_at(n);
    Column<Real> column(all, foot[0], foot[2]);
    Scheme::advance(column, seconds);
  }
};

template <class Scheme, class Real>
void apply_scheme(const Domain& domain, Storage<Real>& storage, double seconds) {
  const AllColumns<Real> all{storage.mesh,      read_only(storage.base),
                             storage.now,       storage.rainfall.data(),
                             storage.scratch(), domain.problem.levels()};
  for_each_cell_fused("nijimi::atmosphere::clear_air", domain.block, MarkClearAir<Real>{all});
  const Box feet = Domain::lowest(domain.block);
  for_each_costly_index("nijimi::atmosphere::physics", feet.count(),
                        AdvanceColumn<Scheme, Real>{all, feet, seconds});
}

}  // namespace

template <class Real>
void apply_physics(const Domain& domain, Storage<Real>& storage, double seconds) {
  switch (domain.problem.clouds) {
    case Clouds::kessler:
      return apply_scheme<Kessler>(domain, storage, seconds);
    case Clouds::no_rain:
      return apply_scheme<Condensation>(domain, storage, seconds);
  }
}

template void apply_physics(const Domain&, Storage<float>&, double);
template void apply_physics(const Domain&, Storage<double>&, double);

}  // namespace nijimi::atmosphere
