#include "commands.hpp"
#include "models.hpp"
#include "ranks/runtime.hpp"
#include "run/checkpoint.hpp"
#include "run/study.hpp"
#include "summary.hpp"

namespace nijimi::app {
namespace {

struct RunArguments {
  std::string file;
  std::vector<std::string> overrides;
  Method method;
  RunOptions options;
  bool is_dry = false;
};

Report describe_plan(const Plan& plan) {
  return {{"SCHEME", plan.scheme}, {"SCHEDULE", plan.schedule}};
}

Report describe_size(const Communicator& ranks, const ModelRun& run, const Method& method) {
  Report report = describe_method(ranks, method.is_tuned, run.model().is_single());
  const Case& problem = run.problem();
  report.emplace_back("CELLS", std::to_string(problem.grid.box().count()));
  if (problem.laying) report.emplace_back("GRID", problem.grid.describe_cells());
  return report;
}

Outcome check_case(const Context& context, std::unique_ptr<ModelCase> given,
                   const RunArguments& arguments) {
  const Communicator& ranks = context.ranks;
  const ModelRun run(std::move(given), context, arguments.method);
  const Model& model = run.model();
  for (const std::string& note : model.notes()) tell(ranks, note);
  if (run.problem().laying)
    tell(ranks, "this is the coarsest grid; a run refines it at least twice");
  Report report = describe_size(ranks, run, arguments.method);
  const std::string obstacle = check_outputs(run, arguments.options);
  if (!obstacle.empty()) tell(ranks, obstacle);
  report.emplace_back("MEMORY",
                      bytes_in_words(ranks.sum(context.peak_memory_with(model.bytes_needed()))));
  const Plan plan = model.plan();
  append(report, describe_plan(plan));
  if (run.problem().time) {
    append(report, {{"STEP", plan.step ? exact(*plan.step) : "adaptive"},
                    {"STEPS", plan.steps ? std::to_string(*plan.steps) : "adaptive"}});
  }
  return {report};
}

Outcome run_case(const Communicator& ranks, RunArguments arguments) {
  auto given = read_case(arguments.file, arguments.overrides);
  arguments.options.checkpoint =
      checkpoint_path(ranks, *given, !arguments.overrides.empty(), arguments.options);
  const Runtime runtime(ranks);
  if (arguments.is_dry) return check_case(runtime.context(), std::move(given), arguments);

  const Study study =
      run_study(std::move(given), runtime.context(), arguments.method, arguments.options,
                [&](const std::string& note) { tell(ranks, note); });
  const auto& [run, result] = study;
  const Case& problem = run->problem();
  const Model& model = run->model();
  Outcome outcome{describe_size(ranks, *run, arguments.method)};
  Report& report = outcome.report;
  if (arguments.options.resume && result.start == 0)
    tell(ranks, "there was no checkpoint to go on from, so the run started from the beginning");
  const Summary& summary = result.summary;
  const Clock& clock = model.clock();
  outcome.has_passed = summary.passes();
  if (!summary.fault.empty()) tell(ranks, summary.fault);
  append(report, describe_plan(model.plan()));
  append(report, {{"TIME", exact(clock.time)}, {"STEPS", std::to_string(clock.steps)}});
  if (clock.iterations > 0 || !problem.time)
    report.emplace_back("ITERATIONS", std::to_string(clock.iterations));
  for (const auto& readings : {summary.readings(), result.readings}) {
    for (const Reading& reading : readings) report.emplace_back(reading.name, exact(reading.value));
  }
  append(report, {{"SECONDS", brief(result.seconds)}, {"CHECK", verdict(outcome.has_passed)}});
  outcome.summary = summary_of(study);
  return outcome;
}

}  // namespace

Action run_command(CLI::App& command) {
  const auto arguments = std::make_shared<RunArguments>();
  command.add_option("case", arguments->file, "The case file")->type_name("CASE.toml")->required();
  command
      .add_option("--set", arguments->overrides,
                  "Change a setting, as in time.end=10 or material.steel.conductivity=45")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  CLI::Option* resume =
      command.add_flag("--resume", arguments->options.resume,
                       "Go on from the last checkpoint, or from the result's end");
  command.add_flag("--force", arguments->options.force, "Replace existing results")
      ->excludes(resume);
  command.add_flag("--verify", arguments->options.verify,
                   "Estimate the error of each reading, from finer grids");
  command.add_flag("--dry-run", arguments->is_dry,
                   "Check the case and its outputs, and show its cells, memory and steps");
  add_solver_options(command, arguments->method, arguments->options.save);
  return [arguments](const Communicator& ranks) { return run_case(ranks, *arguments); };
}

}  // namespace nijimi::app
