#include "atmosphere/base_profile.hpp"
#include "atmosphere/case.hpp"
#include "atmosphere/kind.hpp"
#include "bench/baselines.hpp"

namespace nijimi::atmosphere {
namespace {

using namespace bench;

// What a step of one cell takes, counted from the equations: each flux once, and each array once
// for each pass that must read or write it. An fma is two operations.
struct Work {
  double operations, words;
};
constexpr Work dry_work{2900, 319};
constexpr Work moist_work{3900, 468};

// A sheared wind over hills, with warm air that rises in every 40 km square. If it is moist, those
// start out raining.
AtmosphereCase storms(int size, int levels, bool is_moist, bool mixes) {
  AtmosphereCase problem;
  Grid& grid = problem.grid;
  grid.dimensions = 3;
  grid.has_height = true;
  grid.cells = {size, size, levels};
  grid.size = {1000.0 * size, 1000.0 * size, 20e3};
  grid.periodic = {true, true, false};
  const int across = std::max(size / 40, 1);
  const double wavenumber = 2 * std::numbers::pi * across / grid.size[0];
  std::vector<double> hills;
  visit_cells(grid.ground_of(grid.box()), [&](const Cell& cell) {
    const Point at = grid.centre(cell);
    hills.push_back(200 * (1 + std::sin(wavenumber * at[0]) * std::sin(wavenumber * at[1])));
  });
  grid.elevations = std::make_shared<const std::vector<double>>(std::move(hills));

  problem.air.temperature = [](double z) { return std::max(300 - 0.007 * z, 216.0); };
  problem.air.wind = {[](double z) { return std::min(0.004 * z, 20.0) - 5; },
                      [](double) { return 2.0; }};
  const std::string bubbles = "max(0, cos(" + exact(wavenumber) + " * x) + cos(" +
                              exact(wavenumber) + " * y) - 1) * max(0, 1 - ((z - 2000) / 2000)^2)";
  problem.initial.theta = formula_value("2 * " + bubbles, grid);
  if (is_moist) {
    problem.air.humidity = [](double z) { return std::max(0.9 - z / 20e3, 0.2); };
    problem.initial.vapour = formula_value("0.012 * " + bubbles, grid);
  }
  problem.has_eddies = mixes;
  problem.absorber = {15e3, 0.2};
  problem.time = Time{1e9, std::nullopt, "", Scheme::automatic};
  problem.profile = std::make_shared<const BaseProfile>(problem);
  return problem;
}

Results weather(const Options& options) {
  const int size = options.size.value_or(runs_on_gpu() ? 512 : 120);
  const int levels = runs_on_gpu() ? 64 : 40;
  const int steps = options.steps.value_or(runs_on_gpu() ? 10 : 5);
  const double cells = 1.0 * size * size * levels;
  const Communicator& ranks = options.context.ranks;
  Results results;
  results.add("SIZE", size);
  results.add("LEVELS", levels);
  results.add("STEPS", steps);
  results.is_single = options.is_single;
  const Count copied =
      std::min<Count>(16 * static_cast<Count>(cells) / ranks.count(), Count{1} << 28);
  const Checked copy = time_copy(ranks, copied, options.repeats);
  results.check("COPY", copy.is_right);
  const double bandwidth = results.add_rate(
      "COPY", "GB_PER_S", 16e-9 * static_cast<double>(copied) * ranks.count(), copy.timing);

  const auto measure = [&](const std::string& name, bool is_moist, bool mixes) {
    const ModelRun run(storms(size, levels, is_moist, mixes), options.context,
                       {.is_single = options.is_single});
    Model& model = run.model();
    results.add(name + ".BYTES_PER_CELL", ranks.sum(peak_bytes([&] { run.start(); })) / cells);
    const Timing timing = time_repeats(ranks, options.repeats, [&] { model.advance(1e9, steps); });
    const Summary summary = model.summary();
    results.check(name, summary.passes() && summary.max > 0 && summary.max < 100);
    const double rate = results.add_rate(name, "M_PER_S", cells * steps / 1e6, timing);
    if (mixes) return;
    const Work& work = is_moist ? moist_work : dry_work;
    results.add(name + ".GFLOPS", rate * work.operations / 1e3);
    results.add(name + ".OVER_COPY",
                rate * work.words * (options.is_single ? 4 : 8) / 1e3 / bandwidth);
  };
  measure("DRY", false, false);
  measure("MOIST", true, false);
  measure("SMAGORINSKY", true, true);
  return results;
}

}  // namespace

Benchmarks benchmarks() { return {{"atmosphere", weather}}; }

}  // namespace nijimi::atmosphere
