#pragma once

#include "plot/pen.hpp"

namespace nijimi::plot {

// The lines along which values at the nodes of a lattice cross a level, by marching squares. Their
// spots are measured in nodes. They stop at NaN.
std::vector<Trace> find_isolines(const Box& nodes, double level,
                                 const std::function<double(int, int)>& value_at);

// With fewer spots, and nowhere farther from it than the tolerance (Douglas and Peucker).
Trace simplified(const Trace& trace, double tolerance);

double length_of(const Trace& trace);
// At a part of its length.
Spot spot_along(const Trace& trace, double part);

}  // namespace nijimi::plot
