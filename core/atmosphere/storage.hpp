#pragma once

#include <bit>

#include "atmosphere/domain.hpp"
#include "atmosphere/dynamics/mixing.hpp"
#include "parallel/kokkos.hpp"

namespace nijimi::atmosphere {

template <template <class> class Group, class Real>
Group<const Real*> read_only(const Group<Real*>& group) {
  return std::bit_cast<Group<const Real*>>(group);
}

// Every array with a value for each cell. Those that a case does not need are null.
template <class Real>
struct Arrays {
  Base<Real*> base{};
  State<Real*> now{}, next{};
  Diagnosed<Real*> air{};
  Tendencies<Real*> slow{};
  Real* fast_pressure = nullptr;
  std::array<Real*, 3> mean_flux{};
  std::array<Real*, species_count> allowance{};
  Real* viscosity = nullptr;
  Real* mixing_area = nullptr;

  std::vector<Real**> needed_by(const AtmosphereCase& problem);
};

// A block's memory on the device, with its mesh filled in and all else 0.
template <class Real>
class Storage : public Arrays<Real> {
 public:
  explicit Storage(const Domain& domain);
  static double bytes_for(const Domain& domain);

  // With the state that has last been diagnosed.
  Stage<Real> stage(const State<Real*>& state) const {
    return {mesh, read_only(this->base), read_only(state), read_only(this->air)};
  }

  // Free between steps, in the block itself.
  Real* scratch() const { return this->slow.heat; }

  Mesh<Real> mesh{};
  Mixing<Real> mixing{};
  const double* elevation = nullptr;  // by column
  Array<double> rainfall;

 private:
  void lay_ground(const Domain& domain);

  std::vector<Array<Real>> memory_;
  Array<Level<Real>> levels_;
  Array<double> elevations_;
};

}  // namespace nijimi::atmosphere
