#include "atmosphere/moisture/transport.hpp"

#include "atmosphere/dynamics/flux_loop.hpp"
#include "atmosphere/moisture/water_fluxes.hpp"

namespace nijimi::atmosphere {
namespace {

template <class Real>
struct AirFlux {
  std::array<Real*, 3> mass_flux;

  template <int Axis>
  NIJIMI_INLINE Real flux(const Site<Real>& at) const {
    return mass_flux[Axis][at.cell];
  }
};

template <class Real, class Fluxes>
struct TallySide {
  Mesh<Real> mesh;
  Fluxes fluxes;
  Side side;
  Box cells;
  double volume_seconds;  // for each metre of ζ
  bool is_water;
  Inflows* tallies;

  // The mesh's own rounded lengths are those that the cells' contents are reckoned by.
  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Site<Real> at = mesh.site(i, level, j);
    const double forward = side.axis == 0
                               ? double{mesh.per_spacing[0]} * fluxes.template flux<0>(at)
                               : double{mesh.per_spacing[1]} * fluxes.template flux<1>(at);
    const double amount = -side.outward * forward * volume_seconds / at.level->per_depth;
    Inflows& own = tallies[cells.position({i, level, j})];
    (is_water ? own.water : own.air).add(amount);
    (is_water ? own.gross_water : own.gross_air) += std::abs(amount);
  }
};

Inflows take_tallies(const Array<Inflows>& tallies) {
  return reduce_indices<Inflows>(
      "nijimi::atmosphere::inflows", std::ssize(tallies), KOKKOS_LAMBDA(Count n, Inflows & total) {
        total.join(tallies(n));
        tallies(n) = {};
      });
}

}  // namespace

template <class Real>
Transport<Real>::Transport(const Domain& domain, Storage<Real>& storage, const Halo& halo)
    : domain_(domain), storage_(storage), halo_(halo) {
  // The air beyond a side can afford any outflow.
  for (Real* allowance : storage.allowance) {
    if (allowance != nullptr) fill(Array<Real>(allowance, domain.local.layout.size), Real{1});
  }
  for (const Side& side : domain.sides) {
    if (side.is_open())
      tallies_.emplace_back(side, zeroed_array<Inflows>("nijimi::atmosphere::inflows",
                                                        domain.faces_on(side).count()));
  }
}

template <class Real>
void Transport<Real>::carry(double seconds, bool is_last_stage) {
  if (is_last_stage) tally(false, seconds, AirFlux<Real>{storage_.mean_flux});
  if (!domain_.problem.air.is_moist()) return;
  if (domain_.problem.mixes())
    carry_water<true>(seconds, is_last_stage);
  else
    carry_water<false>(seconds, is_last_stage);
}

template <class Real>
template <bool Mixes>
void Transport<Real>::carry_water(double seconds, bool is_last_stage) {
  const auto& [east, north, up] = storage_.mean_flux;
  const auto fluxes_of = [&, mass_flux =
                                 std::array<const Real*, 3>{east, north, up}](Species species) {
    return WaterFlux<Real, Mixes>{storage_.mesh,
                                  mass_flux,
                                  storage_.air.water[species],
                                  storage_.base.water[species],
                                  storage_.mixing,
                                  storage_.now.water[species],
                                  static_cast<Real>(seconds)};
  };
  const auto for_each_species = [&](const Box& box, const auto& body_for) {
    for_each_balance<Real>("nijimi::atmosphere::water", box, body_for(vapour), body_for(cloud),
                           body_for(rain));
  };
  if (!is_last_stage) {
    return for_each_species(domain_.block, [&](Species species) {
      return MoveWater<Real, Mixes>{fluxes_of(species), storage_.next.water[species]};
    });
  }

  const auto& allowance = storage_.allowance;
  for_each_species(domain_.block, [&](Species species) {
    return FindAllowance<Real, Mixes>{fluxes_of(species), allowance[species]};
  });
  const auto move = [&](Species species) {
    return MoveAllowedWater<Real, Mixes>{fluxes_of(species), allowance[species],
                                         storage_.next.water[species]};
  };
  halo_.fill_during(std::vector(allowance.begin(), allowance.end()),
                    [&](const Box& part) { for_each_species(part, move); });
  for (const Species species : {vapour, cloud, rain}) tally(true, seconds, move(species));
}

template <class Real>
template <class Fluxes>
void Transport<Real>::tally(bool is_water, double seconds, const Fluxes& fluxes) {
  const double volume_seconds = seconds * domain_.problem.column_area();
  for (const auto& [side, tallies] : tallies_) {
    const Box cells = domain_.faces_on(side);
    for_each_cell("nijimi::atmosphere::tally", cells,
                  TallySide<Real, Fluxes>{storage_.mesh, fluxes, side, cells, volume_seconds,
                                          is_water, tallies.data()});
  }
}

template <class Real>
Inflows Transport<Real>::take_inflows() {
  Inflows total;
  for (const auto& each : tallies_) total.join(take_tallies(each.second));
  return total;
}

template class Transport<float>;
template class Transport<double>;

}  // namespace nijimi::atmosphere
