#pragma once

#include "plot/field_view.hpp"

namespace nijimi::plot {

// With a frame for each of the times, all on one scale. `end` is the run's, and 0 in a steady
// state.
void write_field_picture(const FieldView& view, std::span<const double> times, double end,
                         const std::vector<double>& relief,
                         const std::function<Snapshot(Count)>& snapshot_of);

}  // namespace nijimi::plot
