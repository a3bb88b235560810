#include "diffusion/physics/layer_rises.hpp"

#include "diffusion/physics/piece_mean.hpp"
#include "formula/quadrature.hpp"

namespace nijimi::diffusion {
namespace {

// In lags. Each stretch of the past between two of these counts as much as an exponential gives it.
constexpr std::array ages{0.0, 0.15, 0.4, 0.8, 1.4, 2.4, 4.0, 6.0};

}  // namespace

LayerRises::LayerRises(const DiffusionCase& problem, std::span<const double> volumes,
                       std::span<const Rise> rises)
    : case_(problem), count_(rises.size()) {
  // Most layers are alike, and share one heater.
  std::map<std::tuple<int, float, Point, Point>, std::size_t> heater_of;
  for (std::size_t rise = 0; rise < rises.size(); ++rise) {
    for (Heating layer : rises[rise]) {
      const Material& material = problem.materials[layer.material];
      const Bounds place = material.source.varies_in_space ? layer.bounds : Bounds{};
      const auto lag = static_cast<float>(layer.lag);
      layer.lag = lag;
      const auto [found, is_new] =
          heater_of.try_emplace({layer.material, lag, place.lo, place.hi}, heaters_.size());
      if (is_new) heaters_.push_back({layer});
      terms_.push_back(
          {rise, found->second, layer.weight * material.source_per_value(volumes[layer.material])});
    }
  }
  for (int n = 0; n < problem.material_count() && exist(); ++n)
    regions_.push_back(Bounds::of(problem.grid, problem.bounds_of(n)));
  for_each_on_host(std::ssize(heaters_), [&](Count n) {
    Heater& heater = heaters_[n];
    if (!problem.materials[heater.layer.material].source.varies_in_time)
      heater.steady_source =
          mean_source(heater.layer, {}, negligible_in(heater.layer.material, {}));
  });
}

double LayerRises::negligible_in(int material, const Period& period) const {
  const auto& source = case_.materials[material].source.formula;
  return source
             ? part_of_largest(1e-6, source->program(), extent_within(regions_[material], period))
             : 0;
}

double LayerRises::mean_source(const Heating& layer, const Period& period,
                               double negligible) const {
  constexpr int most_pieces = 200'000;
  const Value& source = case_.materials[layer.material].source;
  if (!source.varies_in_space) return source.mean(case_.grid, period);
  if (!source.formula) return source.in_cell(case_.grid, layer.cell, 0);
  const formula::Program program = source.formula->program();
  return formula::Quadrature(program, extent_within(layer.bounds, period), negligible)
      .mean(most_pieces)
      .value;
}

// Nothing was made before the start.
double LayerRises::lagging_source(const Heater& heater, const Period& period,
                                  double negligible) const {
  const Heating& layer = heater.layer;
  const bool varies = case_.materials[layer.material].source.varies_in_time;
  double sum = 0;
  for (std::size_t n = 0; n + 1 < ages.size(); ++n) {
    const Period past{period.from - ages[n + 1] * layer.lag, period.to - ages[n] * layer.lag};
    if (past.to <= 0) break;
    const double weight = std::exp(-ages[n]) - (n + 2 < ages.size() ? std::exp(-ages[n + 1]) : 0);
    sum += weight * (past.from < 0 ? past.to / past.length() : 1) *
           (varies ? mean_source(layer, {std::max(past.from, 0.0), past.to}, negligible)
                   : heater.steady_source);
  }
  return sum;
}

// A moving source is looked at afresh only a few times in each lag.
double LayerRises::felt_source(const Heater& heater, const Period& period) const {
  const Heating& layer = heater.layer;
  if (!case_.time) return heater.steady_source;
  const Value& source = case_.materials[layer.material].source;
  if (!source.varies_in_space_and_time()) return lagging_source(heater, period, 0);
  const double tick = std::max(layer.lag / 16, 1e-12 * period.to);
  if (tick == 0) return 0;
  const Period ticks{std::floor(period.from / tick) * tick, std::floor(period.to / tick) * tick};
  if (ticks.from != heater.last_period.from || ticks.to != heater.last_period.to) {
    const Period past{std::max(ticks.from - ages.back() * layer.lag, 0.0), ticks.to};
    const double negligible = negligible_in(layer.material, past);
    const double largest =
        formula::enclose(source.formula->program(), extent_within(layer.bounds, past), 0).size();
    heater.last_source = largest < negligible ? 0 : lagging_source(heater, ticks, negligible);
    heater.last_period = ticks;
  }
  return heater.last_source;
}

std::vector<double> LayerRises::over(const TimeAverage& when) const {
  std::vector<double> sources(heaters_.size());
  for_each_on_host(std::ssize(heaters_), [&](Count n) {
    for (const auto& [period, weight] : when.parts)
      sources[n] += weight * felt_source(heaters_[n], period);
  });
  std::vector<double> rises(count_);
  for (const auto& [rise, heater, weight] : terms_) rises[rise] += weight * sources[heater];
  return rises;
}

}  // namespace nijimi::diffusion
