#include "flood/format_one.hpp"
#include "model/field_statistics.hpp"

namespace nijimi::flood {
namespace {

// Each depth is rounded to a float at every step, which averages out but does not cancel.
constexpr double single_balance_limit = 1e-5;

struct DepthOnLand {
  SurfaceState land;

  constexpr WeightedValue operator()(int i, int j, int /*k*/) const {
    const Count cell = land.terrain.layout.offset(i, j);
    return {land.water.depth[cell], land.is_land(cell) ? 1.0 : 0.0};
  }
};

double bytes_per_cell(const FloodCase& problem, const Method& method) {
  int fields =
      (problem.rain.varies_in_space ? 1 : 0) + (problem.infiltration.varies_in_space ? 1 : 0);
  if (problem.storage_suction) fields += problem.storage_suction->varies_in_space ? 2 : 1;
  return Surface::bytes_per_cell(method.is_single) + 8.0 * fields +
         (problem.manning.varies_in_space ? 4 : 0) +
         (problem.rain_frames ? 8 + FrameSource::bytes_per_cell : 0);
}

class FloodModel : public Model {
 public:
  FloodModel(const FloodCase& problem, const Context& context, const Method& method)
      : case_(problem),
        method_(method),
        domain_(problem, context, bytes_per_cell(problem, method)),
        works_(domain_),
        migration_(domain_) {}

  const LocalGrid& local_grid() const override { return domain_.cells.local(); }
  bool is_single() const override { return method_.is_single; }
  double working_bytes() const override {
    const auto cells = static_cast<double>(domain_.cells.stored_cells());
    const auto controls = static_cast<double>(works_.fittings.controls.size());
    // With a slab or two of each value that is sampled.
    return cells * (bytes_per_cell(case_, method_) + (controls > 0 ? sizeof(int) : 0)) +
           controls * 2 * sizeof(Control) +
           static_cast<double>(std::span(domain_.cells.strips()).size_bytes()) +
           8 * std::min(static_cast<double>(block().count()), 0x1p21) + domain_.rivers.bytes();
  }
  Plan plan() const override { return {"explicit", method_.is_tuned ? "wet-tiles" : "general"}; }
  const Clock& clock() const override { return clock_; }
  std::vector<std::string> notes() const override { return works_.notes; }
  FieldTable fields() const override { return flood_fields(case_); }

  void start() override {
    flood_ = std::make_unique<Flood>(domain_, works_, method_);
    initial_volume_ = surface_volume(count_water()) + river_volume();
  }

  void advance(double stop, Count most_steps) override {
    for (Count taken = 0; taken < most_steps && stop > clock_.time; ++taken, ++clock_.steps)
      clock_.time = flood_->step(clock_, stop);
  }

  Summary summary() override {
    const FieldStatistics statistics = count_water();
    const auto [rain, infiltration, inflow, outflow] = totals();
    const double stored = surface_volume(statistics) + river_volume();
    const double missing = stored - initial_volume_ - (rain + inflow - infiltration - outflow);
    const double scale = stored + rain + infiltration + inflow + outflow;
    return {statistics.values.min,
            statistics.values.max,
            {{"water", stored, missing == 0 ? 0 : std::abs(missing) / scale,
              is_single() ? single_balance_limit : Balance::transient_limit}}};
  }

  Readings readings() override {
    Readings readings =
        works_.gauges.read_present(flood_->rivers(), works_.culverts.along_links(flood_->rivers()));
    for (std::size_t n = 0; n < case_.culverts.size(); ++n)
      readings.add("DISCHARGE." + case_.culverts[n].name, works_.culverts.discharges[n]);
    readings.add(flood_->read_transects(clock_.time));
    const auto [rain, infiltration, inflow, outflow] = totals();
    readings.add("VOLUME.rain", rain);
    readings.add("VOLUME.infiltration", infiltration);
    readings.add("VOLUME.inflow", inflow);
    readings.add("VOLUME.outflow", outflow);
    readings.add("VOLUME.surface", surface_volume(count_water()));
    readings.add("VOLUME.river", river_volume());
    readings.add(works_.gauges.read_speeds_and_peaks(flood_->rivers()));
    return readings;
  }

  void read(const std::string& field, const Box& box, std::span<double> values) override {
    read_field(domain_, *flood_, field, box, values);
  }

  void write_state(const std::string& field, const Box& box,
                   std::span<const double> values) override {
    migration_.observe(field, box, values);
    write_field(*flood_, field, box, values);
  }

  std::vector<std::string> writable_fields() const override {
    if (case_.grid.dimensions == 1) return {"depth", "level", "velocity_x"};
    return {"depth", "level", "velocity_x", "velocity_y"};
  }

  void change(const std::string& field, std::span<const double> values) override {
    const double before = surface_volume(count_water());
    change_field(domain_, *flood_, field, values);
    const double added = surface_volume(count_water()) - before;
    (added > 0 ? budget_.inflow : budget_.outflow).add(std::abs(added));
    flood_->restart(clock_.time);
  }

  RestartState restart_state() override {
    const auto sums = totals();
    RestartState restart{{"totals", {sums.begin(), sums.end()}},
                         {"initial_volume", {initial_volume_}},
                         {"river_layout", {layout_mark(domain_.rivers)}}};
    for (const auto& [name, array] : flood_->rivers().arrays()) restart[name] = to_host(array);
    for (const auto& [name, numbers] : host_state()) restart[name] = *numbers;
    return restart;
  }

  void restore(const Clock& clock, const RestartState& restart) override {
    clock_ = clock;
    const auto& sums = restart.at("totals");
    budget_ = {{sums.at(0)}, {sums.at(1)}, {sums.at(2)}, {sums.at(3)}};
    initial_volume_ = restart.at("initial_volume").at(0);
    for (const auto& [name, array] : flood_->rivers().arrays()) {
      if (!restart.at(name).empty()) copy_to_device(array, restart.at(name));
    }
    for (const auto& [name, numbers] : host_state()) {
      if (!restart.at(name).empty()) *numbers = restart.at(name);
    }
    if (restart.at("river_layout").empty()) migration_.apply(*flood_, works_.gauges);
    flood_->restart(clock.time);
  }

 private:
  std::map<std::string, std::vector<double>*> host_state() {
    return {{"probe_peaks", &works_.gauges.peaks},
            {"probe_peak_times", &works_.gauges.peak_times},
            {"breach_starts", &works_.breaches.starts},
            {"culvert_discharges", &works_.culverts.discharges}};
  }

  FieldStatistics count_water() const {
    return statistics_over(ranks(), block(), case_.grid, clock_.time,
                           DepthOnLand{flood_->surface().state()});
  }

  // Rain, infiltration, inflow and outflow.
  std::array<double, 4> totals() {
    budget_.join(ranks().join(flood_->take_budget()));
    return {budget_.rain.value(), budget_.infiltration.value(), budget_.inflow.value(),
            budget_.outflow.value()};
  }

  double surface_volume(const FieldStatistics& statistics) const {
    return statistics.stored.value() * case_.grid.cell_volume();
  }

  double river_volume() const {
    CompensatedSum sum;
    for (const double volume : flood_->rivers().on_host("river_volume")) sum.add(volume);
    if (!std::isfinite(sum.value()))
      throw RunFailure("a river's volume is not finite at t = " + brief(clock_.time) + " s");
    return sum.value();
  }

  const FloodCase& case_;
  Method method_;
  Domain domain_;
  Works works_;
  FormatOneMigration migration_;
  std::unique_ptr<Flood> flood_;
  Clock clock_;
  double initial_volume_ = 0;
  WaterBudget budget_;
};

}  // namespace

std::unique_ptr<Model> FloodCase::make_model(const Context& context, const Method& method) const {
  if (!grid.has_equal_cells()) throw InputError("a flood needs equal cells");
  return std::make_unique<FloodModel>(*this, context, method);
}

}  // namespace nijimi::flood
