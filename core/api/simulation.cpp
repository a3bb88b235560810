#include "nijimi/simulation.hpp"

#include "api/calls.hpp"
#include "models.hpp"
#include "run/live_run.hpp"

namespace nijimi {
namespace {

LiveRun* start_live(std::unique_ptr<ModelCase> problem) {
  require_all_threads();
  return new LiveRun(std::move(problem), Context{}, Display::standard_error(),
                     [](const std::string& /*note*/) {});
}

}  // namespace

void Simulation::Deleter::operator()(LiveRun* run) const { delete run; }

Simulation::Simulation(const std::filesystem::path& file, const std::vector<std::string>& overrides)
    : Simulation(start_live(read_case(file, overrides))) {}

Simulation Simulation::from_text(const std::string& text,
                                 const std::vector<std::string>& overrides) {
  return Simulation(start_live(parse_case(text, "case", overrides)));
}

double Simulation::time() const { return run_->clock().time; }
double Simulation::end() const { return run_->end(); }
std::int64_t Simulation::steps() const { return run_->clock().steps; }
void Simulation::advance_to(double time) { run_->advance_to(time); }
std::map<std::string, double> Simulation::readings() { return by_name(run_->readings()); }

std::vector<std::string> Simulation::field_names() const { return run_->field_names(); }

std::vector<std::int64_t> Simulation::shape(const std::string& field) const {
  return run_->layout().shape_of(run_->field(field));
}

std::vector<double> Simulation::centres(const std::string& axis) const {
  const Grid& grid = run_->layout().grid;
  for (int own = 0; own < grid.dimensions; ++own) {
    if (grid.axis_name(own) == axis) return grid.centres_along(own);
  }
  throw InputError("the grid has no axis " + axis);
}

std::vector<double> Simulation::read(const std::string& field) { return run_->read(field); }
void Simulation::write(const std::string& field, std::span<const double> values) {
  run_->write(field, values);
}

}  // namespace nijimi
