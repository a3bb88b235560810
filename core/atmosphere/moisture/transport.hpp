#pragma once

#include "atmosphere/storage.hpp"
#include "base/sum.hpp"
#include "grid/halo.hpp"

namespace nijimi::atmosphere {

// In kg, through the open sides.
struct Inflows {
  CompensatedSum air, water;  // the air has the water in it
  double gross_air = 0, gross_water = 0;

  constexpr void join(const Inflows& other) {
    air.join(other.air);
    water.join(other.water);
    gross_air += other.gross_air;
    gross_water += other.gross_water;
  }
};

// What a stage's mean mass fluxes carry: the water, and all that crosses open sides.
template <class Real>
class Transport {
 public:
  Transport(const Domain& domain, Storage<Real>& storage, const Halo& halo);

  // From the present state into the next.
  void carry(double seconds, bool is_last_stage);

  // On this rank, since the last call.
  Inflows take_inflows();

 private:
  template <bool Mixes>
  void carry_water(double seconds, bool is_last_stage);
  template <class Fluxes>
  void tally(bool is_water, double seconds, const Fluxes& fluxes);

  const Domain& domain_;
  Storage<Real>& storage_;
  const Halo& halo_;
  std::vector<std::pair<Side, Array<Inflows>>> tallies_;  // for each face of an open side
};

}  // namespace nijimi::atmosphere
