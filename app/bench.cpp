
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "io/claim.hpp"
#include "models.hpp"
#include "ranks/runtime.hpp"

namespace nijimi::app {
namespace {

struct BenchArguments {
  std::string name = "diffusion";
  bench::Options options;
  std::string json;
};

std::string as_json(const Report& report) {
  nlohmann::ordered_json record;
  for (const auto& [key, text] : report) {
    const auto parsed = nlohmann::ordered_json::parse(text, nullptr, false);
    record[key] = parsed.is_number() ? parsed : nlohmann::ordered_json(text);
  }
  return record.dump(2) + "\n";
}

Outcome run_bench(const Communicator& ranks, BenchArguments arguments) {
  std::optional<io::Claim> claim;
  ranks.on_first([&] {
    if (!arguments.json.empty() && !claim.emplace(arguments.json).is_granted())
      throw InputError("another run is writing " + arguments.json);
  });
  const Stopwatch starting;
  const Runtime runtime(ranks);
  const double start_seconds = starting.seconds();
  arguments.options.context = runtime.context();
  const bench::Results results = all_benchmarks().at(arguments.name)(arguments.options);
  Report report = describe_machine(ranks);
  append(report, {{"BENCHMARK", arguments.name},
                  {"PRECISION", results.is_single ? "single" : "double"},
                  {"REPEATS", std::to_string(arguments.options.repeats)},
                  {"START.SECONDS", brief(start_seconds)}});
  append(report, results.report);
  report.emplace_back("CHECK", verdict(results.is_right));
  if (!arguments.json.empty() && ranks.is_first()) io::write_whole(arguments.json, as_json(report));
  return {report, results.is_right};
}

}  // namespace

Action bench_command(CLI::App& command) {
  const auto arguments = std::make_shared<BenchArguments>();
  bench::Options& options = arguments->options;
  command.add_option("name", arguments->name, "Which benchmark (diffusion)")
      ->check(CLI::IsMember(all_benchmarks()));
  command.add_option("--size", options.size, "Cells along each axis")
      ->check(CLI::Range(16, 100'000));
  command.add_option("--size-y", options.size_y, "Points along y, for diffusion and rate")
      ->check(CLI::Range(16, 100'000));
  command.add_option("--steps", options.steps, "Steps in each repeat")
      ->check(CLI::Range(1, 1'000'000));
  command.add_option("--repeats", options.repeats, "After one to warm up (5)")
      ->check(CLI::Range(1, 1000));
  add_precision_option(command, options.is_single);
  command.add_option("--json", arguments->json, "Also write the record here")->type_name("FILE");
  return [arguments](const Communicator& ranks) { return run_bench(ranks, *arguments); };
}

}  // namespace nijimi::app
