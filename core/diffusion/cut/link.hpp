#pragma once

#include "diffusion/physics/conductivity.hpp"

namespace nijimi::diffusion {

// The way from one cell's node up an axis to the next one's, where a surface or a contact lies in
// it: through the lower host, a resistance, and the upper host.
struct Link {
  double area = 0;  // over the mean cell's volume
  double lower_length = 1;
  double upper_length = 1;
  double resistance = 0;  // of contacts, and of other materials that have no table
  double layer_length = 0;
  int layer = 0;  // another material, which has one

  struct Passage {
    double conductance;
    double lower_face, upper_face;  // the values where the hosts end
    double between;                 // all the resistance between those
  };

  // The layer's table counts at its mean between the two nodes' values.
  NIJIMI_ROUTINE Passage pass(const Conductor& lower, double u_lower, const Conductor& middle,
                              const Conductor& upper, double u_upper) const {
    if (area == 0) return {0, u_lower, u_upper, 0};
    const double between =
        resistance + (layer_length > 0 ? layer_length / greater(middle.mean(u_lower, u_upper),
                                                                1e-12 * middle.largest)
                                       : 0);
    const auto beyond = [&](double face) {
      return face + between * lower.integral(u_lower, face) / lower_length;
    };
    const auto excess = [&](double face) {
      const double passing = lower.at(face) / lower_length;
      return ValueAndSlope{
          lower.integral(u_lower, face) / lower_length +
              upper.integral(u_upper, beyond(face)) / upper_length,
          passing + upper.at(beyond(face)) * (1 + between * passing) / upper_length};
    };
    const double face =
        lower.has_table() || upper.has_table()
            ? find_root(excess, lesser(u_lower, u_upper), greater(u_lower, u_upper), u_lower)
            : u_lower;
    const double far_face = beyond(face);
    return {area / (lower_length / greater(lower.mean(u_lower, face), 1e-300) + between +
                    upper_length / greater(upper.mean(u_upper, far_face), 1e-300)),
            face, far_face, between};
  }
};

}  // namespace nijimi::diffusion
