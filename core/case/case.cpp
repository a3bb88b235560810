#include "case/case.hpp"

#include <cmath>

#include "base/error.hpp"

namespace nijimi {

int Case::material_at(const Cell& cell) const {
  std::optional<double> label;
  const auto has_label = [&](const Region& region) {
    if (region.label && !label) label = label_at(cell);
    return !region.label || *region.label == *label;
  };
  for (auto index = static_cast<int>(materials.size()) - 1; index > 0; --index) {
    const Region& region = materials[index].region;
    if (region.bounds.contains(cell) && has_label(region) && (!region.test || region.test(cell))) {
      return index;
    }
  }
  if (!has_label(materials[0].region)) {
    throw InputError(materials[0].origin + ": no material has label " + brief(label.value_or(0)) +
                     ", which the image has at " + grid.describe(grid.centre(cell)));
  }
  return 0;
}

bool Case::any_value(const std::function<bool(const Value&)>& test) const {
  return std::ranges::any_of(materials, test, &Material::source) ||
         any_exterior([&](const Exterior& each) { return test(each.outside) || test(each.flux); });
}

bool Case::any_exterior(const std::function<bool(const Exterior&)>& test) const {
  return std::ranges::any_of(sides, test) ||
         std::ranges::any_of(materials, [&](const Material& each) {
           return each.exterior && test(*each.exterior);
         });
}

bool Case::has_exterior_regions() const {
  return std::ranges::any_of(materials,
                             [](const Material& each) { return each.exterior.has_value(); });
}

std::vector<double> Case::output_times() const {
  if (!time) return {0};
  const double every = output.every.value_or(time->end);
  std::vector<double> times;
  for (Count n = 0; n < steps_across(time->end, every); ++n) {
    times.push_back(static_cast<double>(n) * every);
  }
  times.push_back(time->end);
  return times;
}

std::vector<double> Case::stop_times() const {
  std::vector<double> stops = output_times();
  const double end = stops.back();
  std::copy_if(jumps.begin(), jumps.end(), std::back_inserter(stops),
               [&](double jump) { return jump > 0 && jump < end; });
  std::sort(stops.begin(), stops.end());
  stops.erase(std::unique(stops.begin(), stops.end()), stops.end());
  stops.erase(stops.begin());
  return stops;
}

Count steps_across(double span, double step) {
  const double steps = span / step;
  return std::max<Count>(std::llround(std::ceil(steps - std::min(1e-9 * steps, 1e-3))), 1);
}

}  // namespace nijimi
