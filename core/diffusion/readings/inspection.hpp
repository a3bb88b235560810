#pragma once

#include "diffusion/physics/physics.hpp"

namespace nijimi::diffusion {

// The least and the greatest of some values, and where they are. Of equal ones the first in the
// grid counts, so that ranks and threads agree.
struct Span {
  struct Spot {
    double value;
    Point at;

    constexpr bool is_before(const Spot& other) const {
      const int axis = at[2] != other.at[2] ? 2 : at[1] != other.at[1] ? 1 : 0;
      return at[axis] < other.at[axis];
    }
  };

  Spot lowest{std::numeric_limits<double>::max(), {}};
  Spot highest{std::numeric_limits<double>::lowest(), {}};
  double integral = 0;  // of u, over the mean cell's volume

  constexpr bool is_empty() const { return lowest.value > highest.value; }
  constexpr bool may_take(double value) const {
    return value <= lowest.value || value >= highest.value;
  }
  constexpr void add(double value, const Point& at) { join({{value, at}, {value, at}, 0}); }
  constexpr void join(const Span& other) {
    const auto& [low, high, more] = other;
    if (low.value < lowest.value || (low.value == lowest.value && low.is_before(lowest)))
      lowest = low;
    if (high.value > highest.value || (high.value == highest.value && high.is_before(highest)))
      highest = high;
    integral += more;
  }
};

// Over all ranks. Values are measured from the physics' reference.
struct Inspection {
  std::vector<Span> materials;  // of the named solids: their cells and their surfaces
  std::vector<Span> patches;
};

struct Scope {
  bool has_faces = true;         // else the surface is left out
  bool is_highest_only = false;  // of the materials, and at any of its places
};

// The surface has been set to that time.
template <class Real>
Inspection inspect(const Physics& physics, const Field<Real>& u, double time, Scope scope = {});

}  // namespace nijimi::diffusion
