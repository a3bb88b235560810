#pragma once

#include <array>
#include <cstdint>

#include "io/result_layout.hpp"

namespace nijimi::plot {

// In sRGB, each from 0 to 1.
struct Colour {
  double red = 0, green = 0, blue = 0, opacity = 1;

  static constexpr Colour grey(double shade) { return {shade, shade, shade}; }
  constexpr Colour faded(double part) const { return {red, green, blue, opacity * part}; }
  constexpr bool is_dark() const { return 0.3 * red + 0.59 * green + 0.11 * blue < 0.5; }
  std::uint32_t packed() const;  // as 0xRRGGBB
};

inline constexpr Colour white = Colour::grey(1);
inline constexpr Colour ink = Colour::grey(0.1);
inline constexpr Colour soft_ink = Colour::grey(0.38);

// For lines that must be told apart, by the colour-blind too (Okabe and Ito, 2008).
inline constexpr std::array<Colour, 7> line_colours{{{0, 0.45, 0.7},
                                                     {0.84, 0.37, 0},
                                                     {0, 0.62, 0.45},
                                                     {0.8, 0.47, 0.65},
                                                     {0.9, 0.62, 0},
                                                     {0.34, 0.71, 0.91},
                                                     ink}};

// From 0 to 1 along a style's colours, whose lightness changes evenly.
Colour ramp(io::Style style, double part);

}  // namespace nijimi::plot
