#include "atmosphere/change.hpp"
#include "atmosphere/fields.hpp"
#include "atmosphere/initial_air.hpp"
#include "atmosphere/start.hpp"

namespace nijimi::atmosphere {
namespace {

constexpr double water_density = 1000;

// Oscillations and relaxation are explicit, and no step is so long that clouds are ill resolved.
double longest_step(const AtmosphereCase& problem, const BaseProfile& profile) {
  const double rate = std::max({1 / 60.0, buoyancy_frequency(problem, profile),
                                2 * std::abs(problem.coriolis), 2 * problem.sponge.rate});
  return std::min(1 / rate, problem.time.value_or(Time{}).step.value_or(INFINITY));
}

template <class Real>
class AtmosphereModel : public Model {
 public:
  AtmosphereModel(const AtmosphereCase& problem, const Context& context)
      : case_(problem),
        domain_(problem, context.ranks),
        profile_(*problem.profile),
        longest_step_(longest_step(problem, profile_)) {
    for (const Probe& probe : problem.probes) probes_.push_back(probe_terms(problem, probe));
  }

  const LocalGrid& local_grid() const override { return domain_.shown; }
  FieldTable fields() const override { return case_.fields(); }
  bool is_single() const override { return std::is_same_v<Real, float>; }
  bool has_single_results() const override { return is_single(); }
  Plan plan() const override { return {"split-explicit", "general"}; }
  std::vector<std::string> notes() const override { return case_.notes; }
  const Clock& clock() const override { return clock_; }

  // With the lists of the halo's cells, and a slab of the initial air.
  double working_bytes() const override {
    const Count cells = domain_.block.count();
    return Storage<Real>::bytes_for(domain_) + sizeof(BaseAir) * profile_.rows().size() +
           static_cast<double>(24 * (domain_.stored().count() - cells) +
                               sizeof(InitialAir) * std::min(cells, cells_per_slab(domain_.block)));
  }

  void start() override {
    live_ = std::make_unique<Live>(domain_, profile_);
    set_start(domain_, profile_, live_->base.sampler, live_->storage, live_->stepper);
    live_->stepper.refresh();
    find_step();
    const Totals totals = live_->fields.totals();
    initial_water_ = totals.water.value();
    initial_more_air_ = totals.more_air.value();
  }

  void advance(double stop, Count most_steps) override {
    for (Count taken = 0; taken < most_steps && stop > clock_.time; ++taken) {
      const double span = stop - clock_.time;
      const Count steps = steps_across(span, stable_step_);
      const double step = span / static_cast<double>(steps);
      live_->stepper.step(step);
      clock_.time = steps == 1 ? stop : clock_.time + step;
      ++clock_.steps;
      find_step();
    }
  }

  Summary summary() override {
    const Totals now = live_->fields.totals();
    const Inflows& in = inflows();
    const double water = now.water.value();
    const double water_made = water + now.fallen.value() - initial_water_ - in.water.value();
    const double air_made =
        now.more_air.value() + now.fallen.value() - initial_more_air_ - in.air.value();
    const double dry_air = now.base_air + now.more_air.value() - water;
    const Extremes w = live_->fields.extremes("w");
    Summary summary{w.min,
                    w.max,
                    {{"air", dry_air, std::abs(air_made - water_made) / (dry_air + in.gross_air),
                      balance_limit_}}};
    if (case_.air.is_moist()) {
      summary.balances.push_back(
          {"water", water,
           water_made == 0 ? 0 : std::abs(water_made) / (initial_water_ + in.gross_water),
           balance_limit_});
    }
    return summary;
  }

  Readings readings() override {
    Readings readings;
    std::vector<Readings> at_probes(probes_.size());
    for (const FieldInfo& field : with_role(fields(), FieldInfo::Role::frames)) {
      const Extremes range = live_->fields.extremes(field.name);
      readings.add("MIN." + field.name, range.min);
      readings.add("MAX." + field.name, range.max);
      const std::vector<double> values = live_->fields.at_probes(field.name, probes_);
      for (std::size_t n = 0; n < values.size(); ++n)
        at_probes[n].add("PROBE." + case_.probes[n].name + "." + field.name, values[n]);
    }
    for (const Readings& probe : at_probes) readings.add(probe);
    const Totals totals = live_->fields.totals();
    readings.add("VOLUME.rain", totals.fallen.value() / water_density);
    readings.add("DRAG.x", totals.drag[0].value());
    readings.add("DRAG.y", totals.drag[1].value());
    return readings;
  }

  void read(const std::string& field, const Box& box, std::span<double> values) override {
    live_->fields.read(field, box, values);
  }
  void read_state(const std::string& field, const Box& box, std::span<double> values) override {
    live_->fields.read_state(field, box, values);
  }
  void write_state(const std::string& field, const Box& box,
                   std::span<const double> values) override {
    live_->fields.write_state(field, box, values);
  }

  std::vector<std::string> writable_fields() const override {
    if (!case_.air.is_moist()) return {"u", "v", "w", "theta_change"};
    return {"u", "v", "w", "theta_change", "vapour", "cloud", "rain"};
  }

  void change(const std::string& field, std::span<const double> values) override {
    const Totals before = live_->fields.totals();
    change_air(case_, *this, field, values);
    live_->stepper.refresh();
    const Totals after = live_->fields.totals();
    const double water = after.water.value() - before.water.value();
    inflows_.join(
        {{after.more_air.value() - before.more_air.value()}, {water}, 0, std::abs(water)});
    find_step();
  }

  RestartState restart_state() override {
    const Inflows& in = inflows();
    return {{"initial", {initial_more_air_, initial_water_}},
            {"balance_limit", {balance_limit_}},
            {"inflows", {in.air.value(), in.water.value(), in.gross_air, in.gross_water}}};
  }

  void restore(const Clock& clock, const RestartState& restart) override {
    clock_ = clock;
    initial_more_air_ = restart.at("initial").at(0);
    initial_water_ = restart.at("initial").at(1);
    balance_limit_ = std::max(balance_limit_, restart.at("balance_limit").at(0));
    const auto& in = restart.at("inflows");
    inflows_ = {{in.at(0)}, {in.at(1)}, in.at(2), in.at(3)};
    live_->stepper.refresh();
    find_step();
  }

 private:
  // All that takes the device's memory.
  struct Live {
    Storage<Real> storage;
    DeviceProfile base;
    Stepper<Real> stepper;
    Fields<Real> fields;

    Live(const Domain& domain, const BaseProfile& profile)
        : storage(domain),
          base(domain.problem.grid, profile, storage.elevation),
          stepper(domain, storage),
          fields(domain, storage, base.sampler) {}
  };

  void find_step() {
    const Lowest strictest = live_->stepper.strictest_cell();
    if (!std::isfinite(strictest.value)) {
      throw RunFailure("the air has blown up at t = " + brief(clock_.time) + " s, at " +
                       domain_.describe(domain_.local.grid().box().cell_at(strictest.position)) +
                       ": its wind is past the speed of sound, or its mass or heat is gone. Look "
                       "for steep terrain or a violent start there, and try air.viscosity or a "
                       "shorter time.step");
    }
    stable_step_ = std::min(longest_step_, -1 / strictest.value);
  }

  const Inflows& inflows() {
    inflows_.join(ranks().join(live_->stepper.transport().take_inflows()));
    return inflows_;
  }

  const AtmosphereCase& case_;
  Domain domain_;
  const BaseProfile& profile_;
  double longest_step_;
  std::vector<ProbeTerms> probes_;
  std::unique_ptr<Live> live_;
  Clock clock_;
  double stable_step_ = 0;
  double initial_more_air_ = 0;
  double initial_water_ = 0;
  Inflows inflows_;
  // Each cell's water is rounded to a float at every step, which averages out but does not cancel.
  double balance_limit_ = std::is_same_v<Real, float> ? 1e-5 : 1e-12;
};

}  // namespace

std::unique_ptr<Model> AtmosphereCase::make_model(const Context& context,
                                                  const Method& method) const {
  if (method.is_single) return std::make_unique<AtmosphereModel<float>>(*this, context);
  return std::make_unique<AtmosphereModel<double>>(*this, context);
}

}  // namespace nijimi::atmosphere
