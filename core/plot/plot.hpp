#pragma once

#include <span>
#include <string>

#include "plot/canvas.hpp"
#include "plot/style.hpp"
#include "plot/view.hpp"

namespace nijimi::plot {

// Draws a field as a curve or a map.
struct Plot {
  View view;
  std::string label;
  Style style = Style::warm;
  std::vector<double> relief{};  // samples of the heights beneath a layer, if there are any

  Canvas draw(std::span<const double> values, double low, double high,
              const std::string& caption) const;
};

}  // namespace nijimi::plot
