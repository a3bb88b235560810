#include "io/stack_description.hpp"

#include <fmt/format.h>

#include <cmath>
#include <regex>

namespace nijimi::io {

StackDescription::StackDescription(const std::string& text, int columns, int rows) : text_(text) {
  const double channels = number(is_imagej() ? "\nchannels=" : " SizeC=\"").value_or(1);
  const double frames = number(is_imagej() ? "\nframes=" : " SizeT=\"").value_or(1);
  const std::string axes = word(R"("axes": ")");
  const std::string start = text.substr(0, 200);
  static const std::regex four_axes(R"("shape": ?\[(1, ?)*(([2-9]|\d\d+), ?){3}(?![134]\])\d)");
  if (channels > 1) {
    fault = fmt::format("it has {} channels; split them, and save one", channels);
  } else if (frames > 1) {
    fault = fmt::format(
        "it has {} frames in time; save one, or if they are slices, say so in its properties",
        frames);
  } else if (std::regex_search(start, four_axes)) {
    fault = "it has four axes; save one channel or time of it";
  } else if (axes.size() == 3 && axes.find_first_of("CT") != std::string::npos) {
    fault = "its axes are " + axes + "; save one channel or time of it";
  }

  const std::regex slices(fmt::format(R"("shape": ?\[(\d+), ?{}, ?{}\])", rows, columns));
  std::smatch found;
  images =
      std::regex_search(start, found, slices) ? parse_number(found.str(1)) : number("\nimages=");
  if (images && !(*images >= 1 && *images == std::floor(*images))) images.reset();
  if (const auto curve = number("\ncf="); curve && is_imagej()) {
    calibration = {number("\nc1=").value_or(1), number("\nc0=").value_or(0)};
    if (*curve != 0) fault = "its calibration is not a straight line; convert it to 32 bits";
  }
}

std::string StackDescription::word(const std::string& key) const {
  const std::size_t place = text_.find(key);
  if (place == std::string::npos) return "";
  const std::size_t start = place + key.size();
  return text_.substr(start, std::min<std::size_t>(text_.find_first_of("\n\"", start) - start, 60));
}

std::array<double, 3> StackDescription::voxel(double width, double height) const {
  const auto metres = [](const std::string& unit) {
    const auto conversion = find_conversion(unit.empty() || unit == "\\u00B5m" ? "um" : unit, "m");
    return conversion ? conversion->scale : 1e-6;
  };
  if (const auto x = number(" PhysicalSizeX=\"")) {
    const auto size = [&](const std::string& axis) {
      return number(" PhysicalSize" + axis + "=\"").value_or(*x) *
             metres(word(" PhysicalSize" + axis + "Unit=\""));
    };
    return {size("X"), size("Y"), size("Z")};
  }
  // In a stack that has a unit, ImageJ leaves out a spacing of 1.
  const std::string unit = word("\nunit=");
  const auto beside_x = [&](const std::string& own) {
    return own.empty() ? 1 : metres(own) / metres(unit);
  };
  const double depth = std::abs(number("\nspacing=").value_or(unit.empty() ? width : 1));
  return {width, height * beside_x(word("\nyunit=")), depth * beside_x(word("\nzunit="))};
}

}  // namespace nijimi::io
