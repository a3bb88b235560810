#include "plot/colour.hpp"

#include <numbers>

namespace nijimi::plot {
namespace {

// Lightness, chroma and hue in degrees, in Ottosson's Oklab colour space.
std::array<double, 3> ramp_in_oklab(io::Style style, double part) {
  const double arch = std::sin(std::numbers::pi * part);
  if (style == io::Style::layer) return {0.86 - 0.61 * part, 0.085 + 0.06 * arch, 210 + 70 * part};
  if (style != io::Style::diverging)
    return {0.22 + 0.74 * part, 0.085 + 0.095 * arch, 275 + 190 * part};
  const double away = std::abs(2 * part - 1);
  return {0.97 - 0.57 * away, 0.16 * std::sin(2 * away), part < 0.5 ? 255.0 : 28.0};
}

double to_srgb(double light) {
  light = std::clamp(light, 0.0, 1.0);
  return light < 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
}

}  // namespace

std::uint32_t Colour::packed() const {
  const auto byte = [](double part) { return static_cast<std::uint32_t>(std::lround(255 * part)); };
  return byte(red) << 16U | byte(green) << 8U | byte(blue);
}

Colour ramp(io::Style style, double part) {
  const auto [lightness, chroma, degrees] = ramp_in_oklab(style, part);
  const double hue = degrees * std::numbers::pi / 180;
  const double a = chroma * std::cos(hue);
  const double b = chroma * std::sin(hue);
  const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  return {to_srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
          to_srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
          to_srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

}  // namespace nijimi::plot
