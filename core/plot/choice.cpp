#include "plot/choice.hpp"

#include "base/error.hpp"
#include "plot/page.hpp"

namespace nijimi::plot {

Scale scale_named(const std::string& name) {
  return static_cast<Scale>(std::ranges::find(scale_names, name) - scale_names.begin());
}

void require_consistent(const Choice& choice) {
  const auto refuse = [&](const std::string& why) { throw InputError(choice.origin + ": " + why); };
  if (!is_picture_name(choice.file)) refuse("must end in .png, .svg or .gif");
  if (const auto& range = choice.range) {
    if (!(range->min < range->max) || !std::isfinite(range->max - range->min))
      refuse("the range takes a low number, and then a higher one");
    if (choice.scale == Scale::log && range->min <= 0)
      refuse("the range of a logarithmic scale must be above 0");
  }
  if (choice.curves && (!choice.field.empty() || !choice.slices.empty() || choice.contours))
    refuse("a picture of curves has no field, slice or contours");
  for (const double level : choice.contours.value_or(std::vector<double>{})) {
    if (!std::isfinite(level)) refuse("contours must be finite numbers");
  }
  constexpr std::size_t most_contours = 100;
  if (choice.contours && choice.contours->size() > most_contours)
    refuse("a picture has at most " + std::to_string(most_contours) + " contours");
}

}  // namespace nijimi::plot
