#include "run/live_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/heartbeat.hpp"
#include "run/result_layout.hpp"

namespace nijimi {
namespace {

std::unique_ptr<ModelRun> started(std::unique_ptr<ModelCase> problem, const Context& context,
                                  const Display& display, const Tell& tell) {
  if (!problem->time)
    throw InputError("a simulation needs [time] with an end; a case without it is steady");
  problem->drop_output_files();
  if (const auto coarsest = problem->laying) {
    const Study trial =
        run_study(problem->refined(*coarsest), context, {}, {.display = display}, tell);
    if (!trial.result.summary.passes()) throw RunFailure(trial.result.summary.failure());
    problem = problem->refined(trial.run->problem().laying.value_or(*coarsest));
  }
  auto run = std::make_unique<ModelRun>(std::move(problem), context);
  if (!run->problem().laying) std::ranges::for_each(run->model().notes(), tell);
  run->start();
  return run;
}

}  // namespace

LiveRun::LiveRun(std::unique_ptr<ModelCase> problem, const Context& context, const Display& display,
                 const Tell& tell)
    : display_(display),
      run_(started(std::move(problem), context, display, tell)),
      layout_(layout_of(run_->problem(), run_->model())),
      stops_(run_->problem().output_times()),
      batch_(run_->model().plan().steps_per_pass) {
  layout_.frames = 1;
}

std::vector<std::string> LiveRun::field_names() const {
  std::vector<std::string> names;
  for (const io::ResultField& field : layout_.fields) names.push_back(field.name);
  return names;
}

const io::ResultField& LiveRun::field(const std::string& name) const {
  const auto found = std::ranges::find(layout_.fields, name, &io::ResultField::name);
  if (found != layout_.fields.end()) return *found;
  throw InputError(
      fmt::format("this run has no field {} (it has: {})", name, fmt::join(field_names(), ", ")));
}

void LiveRun::advance_to(double time) {
  // Sums of short spans miss by a little.
  const auto stop_near = std::ranges::lower_bound(stops_, time * (1 - 1e-11));
  if (stop_near != stops_.end() && *stop_near <= time * (1 + 1e-11)) time = *stop_near;
  const double start = clock().time;
  if (!(time >= start * (1 - 1e-11)))
    throw InputError(
        fmt::format("cannot go to t = {} s: the run has already reached {} s", time, start));
  if (time > end())
    throw InputError(fmt::format("cannot go to t = {} s: time.end is {} s", time, end()));
  Progress progress(display_);
  while (clock().time < time) {
    const Stopwatch stopwatch;
    const Count steps_before = clock().steps;
    summary_.reset();
    {
      const Heartbeat::Silence within_steps;
      run_->model().advance(std::min(time, *std::ranges::upper_bound(stops_, clock().time)),
                            batch_.steps());
      fence();
    }
    batch_.adjust(clock().steps - steps_before, stopwatch.seconds());
    progress.show(start, clock().time, time);
    Heartbeat::beat();
  }
}

const Summary& LiveRun::summary() {
  return summary_ ? *summary_ : summary_.emplace(run_->model().summary());
}

Readings LiveRun::readings() {
  if (!summary().passes()) throw RunFailure(summary().failure());
  return all_readings(clock(), summary(), run_->model().readings());
}

std::vector<double> LiveRun::read(const std::string& name) {
  const Box cells = layout_.cells_of(field(name));
  summary();
  std::vector<double> values;
  values.reserve(cells.count());
  append_field(run_->model(), name, cells, values);
  return values;
}

void LiveRun::write(const std::string& name, std::span<const double> values) {
  const Count count = layout_.cells_of(field(name)).count();
  const std::vector<std::string> writable = run_->model().writable_fields();
  if (std::ranges::count(writable, name) == 0)
    throw InputError(
        fmt::format("{} cannot be written (these can: {})", name, fmt::join(writable, ", ")));
  if (std::ssize(values) != count)
    throw InputError(
        fmt::format("{} has {} values, and {} were given", name, count, values.size()));
  summary_.reset();
  const Heartbeat::Silence until_whole;
  run_->model().change(name, values);
}

}  // namespace nijimi
