#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "io/indexed_image.hpp"

namespace nijimi::plot {

// One palette serves PNG and GIF: a ramp whose lightness changes evenly to the eye, then greys.
using Colour = std::uint8_t;
enum class Ramp { warm, blue, diverging };
inline constexpr int palette_size = 256;
inline constexpr int ramp_size = 208;
constexpr Colour grey(double brightness) {
  return static_cast<Colour>(ramp_size + brightness * (palette_size - 1 - ramp_size));
}
inline constexpr Colour black = grey(0.12);
inline constexpr Colour white = grey(1);

// Pixels, from the top left. Whatever falls outside is dropped.
struct Canvas : io::IndexedImage {
  static constexpr int letter_width = 12;
  static constexpr int letter_height = 14;

  Canvas(int across, int down, Ramp ramp);

  void fill(int left, int top, int across, int down, Colour colour);

  // `anchor` is the part of the text that lies left of x: 0, 0.5 or 1. y is the text's middle.
  void write(int x, int y, double anchor, std::string_view text);
};

}  // namespace nijimi::plot
