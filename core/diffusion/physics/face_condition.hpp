#pragma once

// The flow through a face with no solved cell beyond it. Every kind of side is here.

#include <limits>

#include "diffusion/physics/conductivity.hpp"

namespace nijimi::diffusion {

inline constexpr double stefan_boltzmann = 5.670374419e-8;

struct FaceFlux {
  double inflow;  // per area
  double slope;   // −d(inflow)/du
};

// A BoundaryCondition at one place and time. A Dirichlet face's temperature T is `outside`. That of
// a Neumann, Robin or radiating face balances what it passes to the cell:
//   contact (T − u) = flux + convection (outside − T) + emission (outside⁴ − T⁴).
// `contact` is the conductivity over half the cell's width.
struct FaceCondition {
  bool is_dirichlet = false;
  bool does_convection_vary = false;
  double convection = 0;
  double emission = 0;
  double kelvin_at_zero = 0;
  double outside = 0;
  double flux = 0;

  NIJIMI_INLINE FaceFlux through(double contact, double u) const {
    if (is_dirichlet) return {contact * (outside - u), contact};
    if (!has_outside()) return {flux, 0};
    if (contact == 0) return {0, 0};
    if (emission != 0) return with_radiation(contact, u);
    const double share = contact / (contact + convection);
    return {share * (flux + convection * (outside - u)), share * convection};
  }

  // What the surroundings give a face at T, and how fast that falls as T rises.
  constexpr FaceFlux exchange(double face) const {
    const double far = outside + kelvin_at_zero;
    const double near = greater(face + kelvin_at_zero, 0);
    const double coefficient = convection + emission * (far + near) * (far * far + near * near);
    return {flux + coefficient * (outside - face), convection + 4 * emission * near * near * near};
  }

  // T, beside a cell with a table. `per_half_width` times a conductivity is a contact.
  NIJIMI_ROUTINE double face_value(const Conductor& cell, double per_half_width, double u) const {
    if (is_dirichlet) return outside;
    // T lies within this distance of the ambient: there, convection or radiation carries the whole
    // flux.
    const double reach = flux == 0        ? 0
                         : convection > 0 ? std::abs(flux) / convection
                         : flux > 0       ? std::sqrt(std::sqrt(flux / emission))
                                          : outside + kelvin_at_zero;
    const auto excess = [&](double face) {
      const FaceFlux given = exchange(face);
      return ValueAndSlope{per_half_width * cell.integral(u, face) - given.inflow,
                           per_half_width * cell.at(face) + given.slope};
    };
    return find_root(excess, lesser(u, outside - (flux < 0 ? reach : 0)),
                     greater(u, outside + (flux > 0 ? reach : 0)), u);
  }

  constexpr bool has_outside() const { return is_dirichlet || convection != 0 || emission != 0; }

  NIJIMI_INLINE double contact_with(const Conductor& cell, double per_half_width, double u) const {
    const bool has_face_value = cell.has_table() && has_outside();
    return per_half_width *
           greater(cell.mean(u, has_face_value ? face_value(cell, per_half_width, u) : u), 0);
  }

  // What a cell at u meets that has a resistance between itself and the face. Radiation is taken as
  // linear across that. A resistance below 0 can at most double the flow.
  constexpr FaceCondition behind(double resistance, double u) const {
    if (resistance == 0) return *this;
    FaceCondition inner = *this;
    inner.is_dirichlet = false;
    const double share = 1 / greater(1 + exchange(u).slope * resistance, 0.5);
    inner.convection = is_dirichlet ? 1 / resistance : share * convection;
    inner.emission = share * emission;
    inner.flux = share * flux;
    return inner;
  }

  struct State {
    double value;   // T
    double inflow;  // per area
  };

  NIJIMI_ROUTINE State state(const Conductor& cell, double per_half_width, double resistance,
                             double u) const {
    const FaceCondition inner = behind(resistance, u);
    const double contact = inner.contact_with(cell, per_half_width, u);
    const double inflow = inner.through(contact, u).inflow;
    return {is_dirichlet  ? outside
            : contact > 0 ? u + inflow / contact + inflow * resistance
                          : u,
            inflow};
  }

  // The most that the slope can be, whatever u is.
  NIJIMI_INLINE double steepest(double contact) const {
    return emission != 0 || does_convection_vary ? contact : through(contact, 0).slope;
  }

  // Newton's method for T − u. The balance is concave in T, so it converges from the hotter end.
  constexpr FaceFlux with_radiation(double contact, double u) const {
    const double far = outside + kelvin_at_zero;
    double rise = std::max(outside - u, 0.0);
    double loss_slope = 0;
    for (int round = 0; round < 200; ++round) {
      const double face = std::max(u + kelvin_at_zero + rise, 0.0);
      const double coefficient = convection + emission * (far + face) * (far * far + face * face);
      loss_slope = convection + 4 * emission * face * face * face;
      const double change =
          (flux + coefficient * (outside - u - rise) - contact * rise) / (contact + loss_slope);
      rise += change;
      if (!(std::max(change, -change) > 1e-10 * face)) break;
    }
    return {contact * rise, contact * loss_slope / (contact + loss_slope)};
  }
};

// With an `outside` and a `flux` of 0, and `convection` too if that varies, to which the true ones
// can be added; and for u measured from `reference`.
inline FaceCondition face_condition_of(const BoundaryCondition& boundary,
                                       const DiffusionCase& problem, double reference = 0) {
  const bool varies = !boundary.convection.is_constant();
  return {boundary.is_dirichlet,
          varies,
          varies ? 0 : boundary.convection.constant,
          boundary.emissivity * stefan_boltzmann,
          problem.kelvin_at_zero() + reference,
          -reference};
}

}  // namespace nijimi::diffusion
