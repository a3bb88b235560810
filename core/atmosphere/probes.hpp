#pragma once

#include "atmosphere/case.hpp"

namespace nijimi::atmosphere {

// A cell, along x, up and along y, and its share in a probe's reading.
struct ProbeTerm {
  Cell cell;
  double weight;
};
using ProbeTerms = std::array<ProbeTerm, 8>;

// Linear between the nearest centres, at the probe's true height in each column; z = 0 is the
// ground, wherever that is. Refuses a probe that is under the ground.
ProbeTerms probe_terms(const AtmosphereCase& problem, const Probe& probe);

}  // namespace nijimi::atmosphere
