#include "diffusion/effective.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "commands.hpp"
#include "io/result_file.hpp"
#include "ranks/runtime.hpp"
#include "run/time_loop.hpp"

namespace nijimi::app {
namespace {

struct EffectiveArguments {
  std::string image;
  std::vector<std::string> conductivities;
  std::vector<double> thresholds;
  std::string axis;
  std::string fields;
  bool force = false;
};

std::map<double, double> read_conductivities(const std::vector<std::string>& pairs) {
  std::map<double, double> conductivities;
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    const double label = parse_number(pair.substr(0, equals)).value_or(NAN);
    const double value =
        equals == std::string::npos ? NAN : parse_number(pair.substr(equals + 1)).value_or(NAN);
    if (label != std::floor(label) || !std::isfinite(value) || value < 0) {
      throw InputError("--conductivity " + pair +
                       ": expected LABEL=VALUE, a whole number and a conductivity of 0 or more");
    }
    if (!conductivities.emplace(label, value).second)
      throw InputError("--conductivity gives label " + brief(label) + " twice");
  }
  return conductivities;
}

// NAME.h5 gives NAME-x.h5 and so on.
io::Path fields_along(const EffectiveArguments& arguments, int axis) {
  const io::Path given = arguments.fields;
  return io::Path(given).replace_filename(
      fmt::format("{}-{}{}", given.stem().string(), axis_names[axis], given.extension().string()));
}

diffusion::Sample::Conduction solve_along(const diffusion::Sample& sample, int axis,
                                          const Context& context,
                                          const EffectiveArguments& arguments) {
  diffusion::DiffusionCase problem = sample.case_along(axis);
  if (!arguments.fields.empty()) {
    problem.output.file = fields_along(arguments, axis);
    problem.output.fields = {"flux", "material"};
    problem.input_files = {arguments.image};
    problem.text = "# nijimi effective, along " + std::string(axis_names[axis]);
  }
  const Simulation simulation(std::move(problem), context);
  RunOptions options;
  options.force = arguments.force;
  const RunResult result = run_to_end(simulation, options);
  return sample.conduction_of(axis, result.readings, simulation.model().clock().iterations);
}

Outcome run_effective(const Communicator& ranks, const EffectiveArguments& arguments) {
  const auto conductivities = read_conductivities(arguments.conductivities);
  const auto& thresholds = arguments.thresholds;
  if (!std::ranges::all_of(thresholds, [](double grey) { return std::isfinite(grey); }) ||
      !std::ranges::is_sorted(thresholds))
    throw InputError("--threshold takes finite numbers, in increasing order");
  if (!thresholds.empty() &&
      conductivities.rbegin()->first > static_cast<double>(thresholds.size()))
    throw InputError(fmt::format("with --threshold, the labels are from 0 to {}, darkest first",
                                 thresholds.size()));
  if (!arguments.fields.empty() && !io::is_result_name(arguments.fields))
    throw InputError("--fields must end in .h5, .hdf5 or .nc");
  for (int axis = 0; axis < 3 && !arguments.fields.empty() && !arguments.force; ++axis) {
    ranks.on_first([&] {
      const io::Path path = fields_along(arguments, axis);
      if ((arguments.axis.empty() || arguments.axis == axis_names[axis]) && exists(path))
        throw InputError(path.string() + " already exists; --force replaces it");
    });
  }
  const Runtime runtime(ranks);
  const diffusion::Sample sample(runtime.context(), arguments.image, conductivities, thresholds);
  if (!arguments.axis.empty() && arguments.axis[0] - 'x' >= sample.dimensions()) {
    throw InputError(
        fmt::format("--axis {}: the image is {}-D", arguments.axis, sample.dimensions()));
  }

  Report report{{"BACKEND", backend_name()}};
  for (const auto& [label, fraction] : sample.fractions())
    report.emplace_back("FRACTION." + exact(label), exact(fraction));
  const Stopwatch stopwatch;
  for (int axis = 0; axis < sample.dimensions(); ++axis) {
    const std::string name(axis_names[axis]);
    if (!arguments.axis.empty() && arguments.axis != name) continue;
    auto conduction = solve_along(sample, axis, runtime.context(), arguments);
    if (!sample.plainly_conducts(conduction) && sample.is_blocked(axis)) conduction = {0, true, 0};
    report.emplace_back("EFFECTIVE." + name, exact(conduction.effective));
    report.emplace_back("BLOCKED." + name, conduction.is_blocked ? "yes" : "no");
    if (const auto tortuosity = sample.tortuosity(conduction))
      report.emplace_back("TORTUOSITY." + name, exact(*tortuosity));
    report.emplace_back("ITERATIONS." + name, std::to_string(conduction.iterations));
  }
  report.emplace_back("SECONDS", brief(stopwatch.seconds()));
  return {report};
}

}  // namespace

Action effective_command(CLI::App& command) {
  const auto arguments = std::make_shared<EffectiveArguments>();
  command.add_option("image", arguments->image, "Labels in a .png, a .tif stack or a .npy")
      ->required();
  command
      .add_option("--conductivity", arguments->conductivities,
                  "Of each label, as in 0=0.026,255=12")
      ->type_name("LABEL=VALUE,...")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->required();
  command
      .add_option("--threshold", arguments->thresholds,
                  "For a grey scan: label 0 is below the first, and label 1 from there up")
      ->type_name("GREY,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--axis", arguments->axis, "Only this axis")
      ->check(CLI::IsMember({"x", "y", "z"}));
  command
      .add_option("--fields", arguments->fields,
                  "Save u, its flux and the materials, as NAME-x.h5 and so on")
      ->type_name("NAME.h5");
  command.add_flag("--force", arguments->force, "Replace existing fields");
  return [arguments](const Communicator& ranks) { return run_effective(ranks, *arguments); };
}

}  // namespace nijimi::app
