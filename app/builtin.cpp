#include "diffusion/builtin.hpp"

#include <fmt/format.h>

#include <charconv>

#include "base/error.hpp"
#include "commands.hpp"
#include "ranks/runtime.hpp"
#include "run/time_loop.hpp"
#include "summary.hpp"

namespace nijimi::app {
namespace {

using diffusion::Builtin;

struct BuiltinArguments {
  std::vector<std::string> numbers;
  Builtin builtin;
  Method method;
  RunOptions options;
};

void read_numbers(const std::vector<std::string>& words, Builtin& builtin) {
  const std::array<std::pair<std::string, Count*>, 3> places{
      {{"NX", &builtin.nx}, {"NY", &builtin.ny}, {"STEPS", &builtin.steps}}};
  if (words.size() > places.size())
    throw InputError("expected at most three numbers, NX NY STEPS, or a command; see --help");
  for (std::size_t n = 0; n < words.size(); ++n) {
    const std::string& word = words[n];
    const auto [end, error] =
        std::from_chars(word.data(), word.data() + word.size(), *places[n].second);
    if (error == std::errc::result_out_of_range)
      throw InputError(places[n].first + " is too large: " + word);
    if (error != std::errc() || end != word.data() + word.size()) {
      throw InputError(n == 0 ? "'" + word +
                                    "' is neither a whole number for NX nor a command; see --help"
                              : places[n].first + " must be a whole number, not '" + word + "'");
    }
  }
}

bool passes_check(const Summary& summary, bool is_single, Count steps) {
  const double slack = is_single ? 1e-6 : 1e-10;
  const double mass_slack =
      is_single ? std::min(1e-5 + 1.2e-7 * static_cast<double>(steps), 1e-4) : 1e-8;
  return summary.min >= -slack && summary.max <= 1 + slack && summary.stored() >= -slack &&
         summary.stored() <= 1 + mass_slack && summary.fault.empty();
}

Outcome run_builtin(const Communicator& ranks, BuiltinArguments arguments) {
  Builtin& builtin = arguments.builtin;
  read_numbers(arguments.numbers, builtin);
  const diffusion::DiffusionCase problem = builtin.to_case();
  arguments.options.save_ring = 1;
  arguments.options.force = true;

  const Runtime runtime(ranks);
  const ModelRun run(problem, runtime.context(), arguments.method);
  Model& model = run.model();
  const RunResult result = run_to_end(run, arguments.options);
  double centre = 0;
  if (model.block().contains(builtin.source_cell())) {
    model.read("u", Box::around(builtin.source_cell()), std::span(&centre, 1));
  }

  if (!result.summary.fault.empty()) tell(ranks, result.summary.fault);
  Outcome outcome{describe_method(ranks, arguments.method.is_tuned, model.is_single()),
                  passes_check(result.summary, model.is_single(), builtin.steps)};
  const double updates =
      static_cast<double>(problem.grid.box().count()) * static_cast<double>(builtin.steps);
  append(outcome.report, {{"MASS", exact(result.summary.stored())},
                          {"CENTRE", exact(ranks.sum(centre))},
                          {"SECONDS", brief(result.seconds)},
                          {"UPDATES_PER_SECOND", brief(updates / result.seconds)},
                          {"CHECK", verdict(outcome.has_passed)},
                          {"MASS_SYNC", exact(result.summary.stored())}});
  outcome.summary = fmt::format(
      "The built-in problem: {} steps on {}x{} points, at {} million updates a second\n{}\n{}",
      builtin.steps, builtin.nx, builtin.ny, rounded(1e-6 * updates / result.seconds),
      outcome.has_passed
          ? "CHECK=PASS means that every value, and their sum, is still from 0 to 1. It does\n"
            "not compare them with an exact answer."
          : "CHECK=FAIL: do not trust these numbers.",
      files_in_words(result.files));
  return outcome;
}

}  // namespace

Action builtin_command(CLI::App& command) {
  const auto arguments = std::make_shared<BuiltinArguments>();
  command.add_option("numbers", arguments->numbers, "Points along x and y, and steps (256 256 80)")
      ->type_name("NX NY STEPS");
  command.add_option("--alpha", arguments->builtin.alpha, "Above 0 and at most 0.25 (0.1)");
  add_solver_options(command, arguments->method, arguments->options.save);
  return [arguments](const Communicator& ranks) { return run_builtin(ranks, *arguments); };
}

}  // namespace nijimi::app
