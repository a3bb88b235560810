#include "plot/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace nijimi::plot {
namespace {

// Lightness, chroma and hue in degrees, in Ottosson's Oklab colour space.
std::array<double, 3> ramp_in_oklab(Ramp ramp, double part) {
  const double arch = std::sin(std::numbers::pi * part);
  if (ramp == Ramp::warm) return {0.22 + 0.74 * part, 0.085 + 0.095 * arch, 275 + 190 * part};
  if (ramp == Ramp::blue) return {0.86 - 0.61 * part, 0.085 + 0.06 * arch, 210 + 70 * part};
  const double away = std::abs(2 * part - 1);
  return {0.97 - 0.57 * away, 0.16 * std::sin(2 * away), part < 0.5 ? 255.0 : 28.0};
}

std::array<double, 3> ramp_in_linear_light(Ramp ramp, double part) {
  const auto [lightness, chroma, degrees] = ramp_in_oklab(ramp, part);
  const double hue = degrees * std::numbers::pi / 180;
  const double a = chroma * std::cos(hue);
  const double b = chroma * std::sin(hue);
  const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  return {4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s,
          -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s,
          -0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s};
}

std::uint8_t to_srgb(double light) {
  light = std::clamp(light, 0.0, 1.0);
  return std::lround(
      255 * (light < 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055));
}

// The letters that axes need: seven rows of five dots, the top row first.
const std::map<char, std::array<int, 7>>& glyphs() {
  static const std::map<char, std::array<int, 7>> shapes{
      {'0', {14, 17, 17, 17, 17, 17, 14}}, {'1', {4, 12, 20, 4, 4, 4, 31}},
      {'2', {14, 17, 1, 6, 8, 16, 31}},    {'3', {30, 1, 1, 14, 1, 1, 30}},
      {'4', {2, 6, 10, 18, 31, 2, 2}},     {'5', {31, 16, 16, 30, 1, 1, 30}},
      {'6', {14, 16, 16, 30, 17, 17, 14}}, {'7', {31, 1, 2, 2, 4, 4, 4}},
      {'8', {14, 17, 17, 14, 17, 17, 14}}, {'9', {14, 17, 17, 15, 1, 1, 14}},
      {'.', {0, 0, 0, 0, 0, 0, 4}},        {'-', {0, 0, 0, 14, 0, 0, 0}},
      {'+', {0, 4, 4, 31, 4, 4, 0}},       {'=', {0, 0, 31, 0, 31, 0, 0}},
      {'(', {2, 4, 8, 8, 8, 4, 2}},        {')', {8, 4, 2, 2, 2, 4, 8}},
      {'a', {0, 0, 14, 1, 15, 17, 15}},    {'d', {1, 1, 15, 17, 17, 17, 15}},
      {'e', {0, 0, 14, 17, 31, 16, 15}},   {'h', {16, 16, 30, 17, 17, 17, 17}},
      {'p', {0, 30, 17, 17, 30, 16, 16}},  {'m', {0, 0, 30, 21, 21, 21, 21}},
      {'s', {0, 0, 15, 16, 14, 1, 30}},    {'t', {8, 8, 30, 8, 8, 8, 6}},
      {'u', {0, 0, 17, 17, 17, 17, 15}},   {'x', {0, 0, 17, 10, 4, 10, 17}},
      {'y', {0, 17, 17, 17, 15, 1, 14}},   {'z', {0, 0, 31, 2, 4, 8, 31}},
      {'C', {15, 16, 16, 16, 16, 16, 15}}, {'K', {17, 18, 20, 24, 20, 18, 17}},
      {'b', {16, 16, 30, 17, 17, 17, 30}}, {'c', {0, 0, 15, 16, 16, 16, 15}},
      {'f', {6, 8, 30, 8, 8, 8, 8}},       {'g', {0, 15, 17, 17, 15, 1, 14}},
      {'i', {4, 0, 12, 4, 4, 4, 14}},      {'k', {16, 16, 18, 20, 24, 20, 18}},
      {'l', {12, 4, 4, 4, 4, 4, 14}},      {'n', {0, 0, 30, 17, 17, 17, 17}},
      {'o', {0, 0, 14, 17, 17, 17, 14}},   {'r', {0, 0, 22, 25, 16, 16, 16}},
      {'v', {0, 0, 17, 17, 17, 10, 4}},    {'w', {0, 0, 17, 17, 21, 21, 10}},
      {'/', {1, 1, 2, 4, 8, 16, 16}},      {'P', {30, 17, 17, 30, 16, 16, 16}},
      {'W', {17, 17, 17, 21, 21, 21, 10}}};
  return shapes;
}

std::vector<std::uint8_t> palette_of(Ramp ramp) {
  std::vector<std::uint8_t> bytes;
  for (int n = 0; n < ramp_size; ++n) {
    for (const double light : ramp_in_linear_light(ramp, n / (ramp_size - 1.0)))
      bytes.push_back(to_srgb(light));
  }
  constexpr int greys = palette_size - ramp_size;
  for (int n = 0; n < greys; ++n) bytes.insert(bytes.end(), 3, 255 * n / (greys - 1));
  return bytes;
}

}  // namespace

Canvas::Canvas(int across, int down, Ramp ramp)
    : IndexedImage{across, down, palette_of(ramp),
                   std::vector(std::size_t{1} * across * down, white)} {}

void Canvas::fill(int left, int top, int across, int down, Colour colour) {
  for (int y = std::max(top, 0); y < std::min(top + down, height); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + across, width); ++x) {
      pixels[std::size_t{1} * y * width + x] = colour;
    }
  }
}

void Canvas::write(int x, int y, double anchor, std::string_view text) {
  constexpr int dot = 2;
  x -= static_cast<int>(anchor * letter_width * static_cast<double>(text.size()));
  for (const char letter : text) {
    const auto glyph = glyphs().find(letter);
    const int top =
        y - letter_height / 2 + (letter == 'g' || letter == 'p' || letter == 'y' ? dot : 0);
    for (int n = 0; n < 35 && glyph != glyphs().end(); ++n) {
      if ((glyph->second[n / 5] >> (4 - n % 5) & 1) == 0) continue;
      fill(x + n % 5 * dot, top + n / 5 * dot, dot, dot, black);
    }
    x += letter_width;
  }
}

}  // namespace nijimi::plot
