#pragma once

// Richardson extrapolation, with the order that the readings show and a factor of safety (Roache,
// 1994).

#include <span>

namespace nijimi {

// One reading on a grid that is `refinement` times as fine as the first.
struct Trial {
  double refinement;
  double value;
};

// Of the last of two or more, which are in order. Infinite if they grow without end.
double error_of_finest(std::span<const Trial> trials);

// Of the first.
double error_of_coarsest(std::span<const Trial> trials);

}  // namespace nijimi
