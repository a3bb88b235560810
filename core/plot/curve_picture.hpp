#pragma once

#include <span>

#include "io/result_layout.hpp"
#include "plot/choice.hpp"

namespace nijimi::plot {

// Refuses a run with too few outputs.
void require_history(const io::ResultLayout& layout, const Choice& choice);

// Which of the layout's readings a picture shows. Refuses a name that fits none.
std::vector<int> choose_curves(const io::ResultLayout& layout, const Choice& choice);

// With a panel for each quantity. `readings` has a row of all the layout's for each of the times.
void write_curve_picture(const io::ResultLayout& layout, const Choice& choice,
                         std::span<const double> times, std::span<const double> readings);

}  // namespace nijimi::plot
