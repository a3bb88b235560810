#include "io/stack_description.hpp"

#include <fmt/format.h>

#include <cmath>
#include <regex>

#include "base/text.hpp"

namespace nijimi::io {

StackDescription::StackDescription(const std::string& text) {
  const auto number = [&](const std::string& key) -> std::optional<double> {
    const std::size_t place = text.find(key);
    if (place == std::string::npos) return std::nullopt;
    const std::string_view rest = std::string_view(text).substr(place + key.size());
    return parse_number(rest.substr(0, rest.find_first_of("\n\"")));
  };
  const bool is_imagej = text.starts_with("ImageJ=");
  const double channels = number(is_imagej ? "\nchannels=" : " SizeC=\"").value_or(1);
  const double frames = number(is_imagej ? "\nframes=" : " SizeT=\"").value_or(1);
  static const std::regex four_axes(R"("shape": ?\[(1, ?)*(([2-9]|\d\d+), ?){3}(?![134]\])\d)");
  if (channels > 1) {
    fault = fmt::format("it has {} channels; split them, and save one", channels);
  } else if (frames > 1) {
    fault = fmt::format(
        "it has {} frames in time; save one, or if they are slices, say so in its properties",
        frames);
  } else if (std::regex_search(text.substr(0, 200), four_axes)) {
    fault = "it has four axes; save one channel or time of it";
  }
  if (!is_imagej) return;

  images = number("\nimages=");
  if (images && !(*images >= 1 && *images == std::floor(*images))) images.reset();
  spacing = number("\nspacing=");
  if (spacing) spacing = std::abs(*spacing);
  if (const auto curve = number("\ncf=")) {
    calibration = {number("\nc1=").value_or(1), number("\nc0=").value_or(0)};
    if (*curve != 0) fault = "its calibration is not a straight line; convert it to 32 bits";
  }
}

}  // namespace nijimi::io
