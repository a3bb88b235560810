#include "diffusion/model.hpp"

#include "base/error.hpp"
#include "diffusion/explicit_scheme.hpp"
#include "diffusion/plan.hpp"
#include "diffusion/probe.hpp"
#include "model/census.hpp"
#include "parallel/runtime.hpp"

namespace nijimi::diffusion {
namespace {

double estimate_bytes(const DiffusionCase& problem, const Layout& layout, Plan::Kind kind,
                      bool is_single) {
  const auto any_material = [&](const auto& test) {
    return std::any_of(problem.materials.begin(), problem.materials.end(), test) ? 1 : 0;
  };
  double per_cell =
      1 + 8 * any_material([](const Material& m) { return !m.has_constant_conductivity(); }) +
      8 * any_material([](const Material& m) { return m.source.varies_in_space; });
  if (kind == Plan::Kind::explicit_steps) {
    per_cell += (is_single ? 8 : 16) + (is_uniform(problem) ? 0 : 1);
  } else {
    per_cell +=
        (problem.grid.dimensions == 1 ? 170 : 100) + (kind == Plan::Kind::implicit_steps ? 24 : 0);
  }
  return per_cell * static_cast<double>(layout.size);
}

std::string job_name(const DiffusionCase& problem) {
  return "a grid of " + problem.grid.describe_cells() + " cells";
}

// Over the solved cells. Heat is per volume of one cell.
template <class Real>
Census count_heat(const Medium& medium, const Field<Real>& u, const Grid& grid, double time) {
  const auto material = medium.material.values;
  const auto substances = medium.substances;
  return take_census(
      u, grid, time, KOKKOS_LAMBDA(Count cell) { return substances(material(cell)).capacity; });
}

template <class Real>
class DiffusionModel : public Model {
 public:
  DiffusionModel(std::unique_ptr<Physics> physics, const Plan& plan, const Method& method)
      : physics_(std::move(physics)), case_(physics_->problem), plan_(plan), method_(method) {
    for (const Probe& probe : case_.probes) probes_.emplace_back(case_, probe.at);
  }

  const Partition& partition() const override { return physics_->partition; }
  bool is_single() const override { return sizeof(Real) == sizeof(float); }
  double bytes_needed() const override {
    return estimate_bytes(case_, physics_->layout, plan_.kind, is_single());
  }
  const Clock& clock() const override { return clock_; }
  Count steps_per_pass() const override {
    return plan_.kind == Plan::Kind::explicit_steps ? halo_depth(case_, partition(), method_) : 1;
  }

  Report plan() const override {
    Report report{{"SCHEME", plan_.name()}};
    if (case_.time) {
      report.emplace_back("STEP", plan_.step ? exact(*plan_.step) : "adaptive");
      report.emplace_back("STEPS", plan_.steps ? std::to_string(*plan_.steps) : "adaptive");
    }
    return report;
  }

  std::vector<std::string> notes() const override {
    std::vector<std::string> notes;
    for (const Material& material : case_.materials) {
      if (!material.source.varies_in_space_and_time()) continue;
      notes.push_back(material.source.host_work_note());
    }
    if (method_.is_single && !is_single())
      notes.emplace_back(plan_.name() + " solves are always in double precision");
    return notes;
  }

  std::vector<FieldInfo> fields() const override {
    return {{"u", case_.temperature_unit == "C" ? "degC" : case_.temperature_unit,
             FieldInfo::Role::frames, true}};
  }

  void start() override {
    require_memory(bytes_needed(), job_name(case_));
    u_ = Field<Real>("nijimi::diffusion::u", physics_->layout);
    physics_->set_initial(u_);
    if (plan_.kind == Plan::Kind::explicit_steps) {
      scheme_ = std::make_unique<ExplicitScheme<Real>>(*physics_, method_, plan_.step.value_or(0));
    } else if constexpr (std::is_same_v<Real, double>) {
      scheme_ =
          case_.time ? make_implicit_scheme(*physics_) : make_steady_scheme(*physics_, method_);
    }
    initial_heat_ = checked_census().stored.value();
  }

  void advance(double stop, Count most_steps) override {
    scheme_->advance(u_, clock_, stop, most_steps);
  }

  Summary summary() override {
    const Census census = checked_census();
    inflow_.join(ranks::join(scheme_->take_inflow()));
    const double heat = census.stored.value();
    const double missing = case_.time ? heat - initial_heat_ - inflow_.net : inflow_.net;
    const double scale = inflow_.gross + (case_.time ? census.absolute_stored : 0);
    const double rounding =
        static_cast<double>(clock_.steps) * std::numeric_limits<Real>::epsilon();
    return {census.values.min, census.values.max, heat * case_.grid.cell_volume(),
            missing == 0 ? 0 : std::abs(missing) / scale,
            case_.time ? Summary::transient_limit + rounding : Summary::steady_limit};
  }

  std::vector<Reading> readings() override {
    std::vector<Reading> readings;
    const std::vector<double> around_probes = gather_cells(u_, probe_cells());
    std::span<const double> unread = around_probes;
    for (std::size_t n = 0; n < probes_.size(); ++n) {
      readings.push_back({"PROBE." + case_.probes[n].name, probes_[n].value(unread, clock_.time)});
      unread = unread.subspan(probes_[n].cells().count());
    }

    physics_->surface.set_time(clock_.time);
    physics_->medium.follow(u_);
    const std::vector<double> flows = physics_->surface.patch_flows(u_);
    for (int side = 0; side < 2 * case_.grid.dimensions; ++side) {
      if (!case_.grid.periodic[axis_of(side)])
        readings.push_back({"FLOW." + std::string(side_names[side]), flows[side]});
    }
    for (std::size_t n = 0; n < case_.materials.size(); ++n) {
      if (case_.materials[n].exterior)
        readings.push_back({"FLOW." + case_.materials[n].name, flows[side_count + n]});
    }
    return readings;
  }

  // Held and ambient cells are not solved for, so they are shown with their own values.
  void read(int /*field*/, const Box& box, std::span<double> values) override {
    download(u_, box, values);
    if (!case_.has_exterior_regions()) return;
    std::vector<std::uint8_t> material(box.count());
    download(physics_->medium.material, box, std::span(material));
    visit_cells(box, [&](const Cell& cell) {
      const auto& exterior = case_.materials[material[box.position(cell)]].exterior;
      if (exterior)
        values[box.position(cell)] = exterior->outside.in_cell(case_.grid, cell, clock_.time);
    });
  }

  void write(int /*field*/, const Box& box, std::span<const double> values) override {
    upload(values, box, u_);
  }

  Memento memento() override {
    inflow_.join(ranks::join(scheme_->take_inflow()));
    Memento memento;
    for (const auto& [name, number] : state()) memento[name] = {*number};
    return memento;
  }

  void restore(const Clock& clock, const Memento& memento) override {
    clock_ = clock;
    for (const auto& [name, number] : state()) *number = memento.at(name).at(0);
  }

 private:
  std::map<std::string, double*> state() {
    auto numbers = scheme_->state();
    numbers.insert({{"initial_heat", &initial_heat_},
                    {"net_inflow", &inflow_.net},
                    {"gross_flows", &inflow_.gross}});
    return numbers;
  }

  Census checked_census() const {
    return count_heat(physics_->medium, u_, case_.grid, clock_.time);
  }

  // The cells that the probes read, one after the other.
  std::vector<Cell> probe_cells() const {
    std::vector<Cell> cells;
    for (const PointProbe& probe : probes_)
      visit_cells(probe.cells(),
                  [&](const Cell& cell) { cells.push_back(case_.grid.wrapped(cell)); });
    return cells;
  }

  std::unique_ptr<Physics> physics_;
  const DiffusionCase& case_;
  Plan plan_;
  Method method_;
  std::vector<PointProbe> probes_;
  Field<Real> u_;
  std::unique_ptr<TimeScheme<Real>> scheme_;
  Clock clock_;
  double initial_heat_ = 0;
  Flows inflow_;
};

}  // namespace

std::unique_ptr<Model> make_model(const DiffusionCase& problem, const Method& method) {
  const Partition partition(problem.grid, ranks::count(), ranks::index());
  const Layout layout(partition, halo_depth(problem, partition, method));
  require_memory(estimate_bytes(problem, layout,
                                problem.time ? Plan::Kind::explicit_steps : Plan::Kind::steady,
                                method.is_single),
                 job_name(problem));

  auto physics = std::make_unique<Physics>(problem, partition, layout);
  const Plan plan(problem, is_uniform(problem), physics->stable_step);
  if (method.is_single && plan.kind == Plan::Kind::explicit_steps) {
    return std::make_unique<DiffusionModel<float>>(std::move(physics), plan, method);
  }
  return std::make_unique<DiffusionModel<double>>(std::move(physics), plan, method);
}

}  // namespace nijimi::diffusion
