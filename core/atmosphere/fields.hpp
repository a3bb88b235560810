#pragma once

// The model's fields and totals, read and written in users' axes.

#include "atmosphere/probes.hpp"
#include "atmosphere/quantities.hpp"
#include "base/sum.hpp"

namespace nijimi::atmosphere {

// In kg, but for the forces.
struct Totals {
  double base_air = 0;
  CompensatedSum more_air, water, fallen;  // the air has the water in it
  std::array<CompensatedSum, 2> drag{};

  constexpr void join(const Totals& other) {
    base_air += other.base_air;
    more_air.join(other.more_air);
    water.join(other.water);
    fallen.join(other.fallen);
    drag[0].join(other.drag[0]);
    drag[1].join(other.drag[1]);
  }
};

// Of the present state, once that is diagnosed.
template <class Real>
class Fields {
 public:
  Fields(const Domain& domain, Storage<Real>& storage, const BaseSampler& base)
      : domain_(domain), storage_(storage), base_(base) {}

  void read(const std::string& name, const Box& box, std::span<double> values) const;
  void read_state(const std::string& name, const Box& box, std::span<double> values) const;
  void write_state(const std::string& name, const Box& box, std::span<const double> values);

  // Over all ranks.
  Extremes extremes(const std::string& name) const;
  std::vector<double> at_probes(const std::string& name,
                                const std::vector<ProbeTerms>& probes) const;
  Totals totals() const;

 private:
  QuantityAt<Real> quantity(const std::string& name) const;
  Real* array_of(const std::string& name) const;

  const Domain& domain_;
  Storage<Real>& storage_;
  BaseSampler base_;
};

}  // namespace nijimi::atmosphere
