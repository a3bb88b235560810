#pragma once

#include "io/file.hpp"
#include "plot/choice.hpp"

namespace nijimi::plot {

// Draws from a result's whole frames: all of them for a GIF or for curves, and otherwise the last,
// or the one at `time`.
void plot_result(const io::Path& result, const Choice& choice,
                 const std::optional<double>& time = std::nullopt);

}  // namespace nijimi::plot
