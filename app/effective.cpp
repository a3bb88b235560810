#include "effective.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "ranks/runtime.hpp"
#include "summary.hpp"

namespace nijimi::app {
namespace {

struct EffectiveArguments : EffectiveRequest {
  std::vector<std::string> pairs;
};

std::map<double, double> read_conductivities(const std::vector<std::string>& pairs) {
  std::map<double, double> conductivities;
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    const double label = parse_number(pair.substr(0, equals)).value_or(NAN);
    const double value =
        equals == std::string::npos ? NAN : parse_number(pair.substr(equals + 1)).value_or(NAN);
    if (std::isnan(label) || std::isnan(value))
      throw InputError("--conductivity " + pair + ": " + conductivity_advice);
    if (!conductivities.emplace(label, value).second)
      throw InputError("--conductivity gives label " + brief(label) + " twice");
  }
  return conductivities;
}

std::string summary_of(const EffectiveResult& result) {
  std::string text = "The effective conductivity, in the unit of those given:\n";
  for (const auto& [name, along] : result.axes) {
    text += fmt::format("  Along {}: {}", name,
                        along.is_blocked ? "0, since no path conducts" : rounded(along.effective));
    if (along.tortuosity && !along.is_blocked)
      text += ", with a tortuosity of " + rounded(*along.tortuosity);
    text += "\n";
  }
  return text + "It is that of the image's cells; a finer image may give another.\n" +
         files_in_words(result.files);
}

Outcome run_effective(const Communicator& ranks, EffectiveArguments arguments) {
  arguments.conductivities = read_conductivities(arguments.pairs);
  check_request(ranks, arguments);
  const Runtime runtime(ranks);
  const EffectiveResult result = find_effective(runtime.context(), arguments);
  Report report{{"BACKEND", backend_name()}};
  for (const auto& [label, fraction] : result.fractions)
    report.emplace_back("FRACTION." + exact(label), exact(fraction));
  for (const auto& [name, along] : result.axes) {
    report.emplace_back("EFFECTIVE." + name, exact(along.effective));
    report.emplace_back("BLOCKED." + name, along.is_blocked ? "yes" : "no");
    if (along.tortuosity) report.emplace_back("TORTUOSITY." + name, exact(*along.tortuosity));
    report.emplace_back("ITERATIONS." + name, std::to_string(along.iterations));
  }
  report.emplace_back("SECONDS", brief(result.seconds));
  return {report, true, summary_of(result)};
}

}  // namespace

Action effective_command(CLI::App& command) {
  const auto arguments = std::make_shared<EffectiveArguments>();
  command.add_option("image", arguments->image, "Labels in a .png, a .tif stack or a .npy")
      ->required();
  command.add_option("--conductivity", arguments->pairs, "Of each label, as in 0=0.026,255=12")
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
  command
      .add_option("--spacing", arguments->spacing, "The cells' size, in place of the image's own")
      ->type_name("X,Y,Z")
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
