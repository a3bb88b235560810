#include "bench/baselines.hpp"
#include "flood/case.hpp"
#include "flood/kind.hpp"

namespace nijimi::flood {
namespace {

using namespace bench;

// Waves on a lake with a rolling bed. Beyond `wet_part` of the way along x lies a dry plateau.
// Beyond `data_part` of the way across a diagonal band, there is no data.
struct Lake {
  int order;
  bool is_single;
  double wet_part = 1;
  double data_part = 1;
};

FloodCase rolling_lake(int size, const Lake& lake) {
  constexpr double altitude = 3000;
  FloodCase problem;
  problem.order = lake.order;
  problem.grid.dimensions = 2;
  for (int axis = 0; axis < 2; ++axis) problem.grid.size[axis] = problem.grid.cells[axis] = size;
  const auto ripple = [](int index, int period) {
    return std::abs(index % period - period / 2.0) / period;
  };
  problem.elevation = Value::of_cell([=](const Cell& cell) -> double {
    if ((cell[0] + cell[1]) % size >= lake.data_part * size) return NAN;
    return altitude + (cell[0] < lake.wet_part * size ? 0 : 5) + ripple(cell[0], 37) +
           ripple(cell[1], 53);
  });
  problem.initial = Value::of_cell(
      [=](const Cell& cell) { return altitude + 2 + ripple(cell[0] + 2 * cell[1], 101); });
  problem.initial_is_level = true;
  problem.manning = Value(0.03);
  problem.time = Time{1e9, std::nullopt, "", Scheme::automatic};
  return problem;
}

Results waves(const Options& options) {
  const int size = options.size.value_or(4096);
  const int steps = options.steps.value_or(runs_on_gpu() ? 50 : 4);
  Results results;
  results.add("SIZE", size);
  results.add("STEPS", steps);
  results.is_single = options.is_single;
  const auto rate = [&](const std::string& name, const Lake& lake) {
    const ModelRun run(rolling_lake(size, lake), options.context, {.is_single = lake.is_single});
    Model& model = run.model();
    const double cells = static_cast<double>(size) * size;
    results.add(name + ".BYTES_PER_CELL",
                model.ranks().sum(peak_bytes([&] { run.start(); })) / cells);
    const Timing timing =
        time_repeats(model.ranks(), options.repeats, [&] { model.advance(1e9, steps); });
    const Summary summary = model.summary();
    results.check(name, summary.passes() && summary.min >= 0 && summary.max < 3);
    return results.add_rate(name, "G_PER_S", cells * steps / 1e9, timing);
  };
  const double wet = rate("WET", {1, options.is_single});
  const double second_order = rate("SECOND_ORDER", {2, options.is_single});
  if (options.is_single) {
    results.add("WET.OVER_DOUBLE", wet / rate("DOUBLE", {1, false}));
    results.add("SECOND_ORDER.OVER_DOUBLE", second_order / rate("SECOND_ORDER_DOUBLE", {2, false}));
  }
  results.add("MOSTLY_DRY.OVER_WET", rate("MOSTLY_DRY", {1, options.is_single, 0.1}) / wet);
  results.add("CLIPPED.OVER_WET", rate("CLIPPED", {1, options.is_single, 1, 0.1}) / wet);
  return results;
}

}  // namespace

Benchmarks benchmarks() { return {{"flood", waves}}; }

}  // namespace nijimi::flood
