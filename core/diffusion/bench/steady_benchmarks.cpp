#include "diffusion/bench/steady_benchmarks.hpp"

#include "base/error.hpp"
#include "bench/baselines.hpp"
#include "diffusion/bench/problems.hpp"

namespace nijimi::diffusion {
namespace {

using namespace bench;

// From the painted grid to the answer: the linear system and the hierarchy are built in the time.
// The solve checks its own true residual, and throws if it falls short.
void time_solve(Results& results, const std::string& name, const DiffusionCase& problem,
                const Options& options) {
  const Communicator& ranks = options.context.ranks;
  Method method;
  method.steady_residual = 1e-8;
  method.steady_balance = 1;
  std::vector<double> times;
  Count iterations = 0;
  const auto solve = [&] {
    const ModelRun run(problem, options.context, method);
    Model& model = run.start();
    times.push_back(seconds_for(ranks, [&] { model.advance(0, 1); }));
    iterations = model.clock().iterations;
    results.check(name, model.summary().balance() < 1e-4);
  };
  const double bytes = peak_bytes(solve);
  times.clear();
  for (int n = 0; n < options.repeats; ++n) solve();

  const auto cells = static_cast<double>(problem.grid.box().count());
  results.report.emplace_back(name + ".SIZE", problem.grid.describe_cells());
  results.add(name + ".ITERATIONS", static_cast<double>(iterations));
  results.add_rate(name, "M_UNKNOWNS_PER_S", cells / 1e6, Timing::of(times));
  results.add(name + ".BYTES_PER_CELL", ranks.sum(bytes) / cells);
}

Results solve_one(const DiffusionCase& problem, const Options& options) {
  Results results;
  time_solve(results, "SOLVE", problem, options);
  return results;
}

int solved_cube_size(const Options& options) {
  return options.size.value_or(runs_on_gpu() ? 512 : 192);
}

double largest_change_in_one_step(Model& model, double end) {
  std::vector<double> before;
  visit_slabs(model, model.main_field(), [&](const Box&, std::span<const double> values) {
    before.insert(before.end(), values.begin(), values.end());
  });
  model.advance(end, 1);
  double largest = 0;
  auto old = before.begin();
  visit_slabs(model, model.main_field(), [&](const Box&, std::span<const double> values) {
    for (const double value : values) largest = std::max(largest, std::abs(value - *old++));
  });
  return model.ranks().max(largest);
}

Results steady(const Options& options) {
  return solve_one(steady_box(3, solved_cube_size(options)), options);
}
Results square(const Options& options) {
  return solve_one(steady_box(2, options.size.value_or(runs_on_gpu() ? 8192 : 2048)), options);
}
Results balls(const Options& options) {
  return solve_one(steady_balls(solved_cube_size(options), 1e6), options);
}

Results laplace(const Options& options) {
  // In 1000 sweeps the change spreads some tens of points, so any size from 256 gives these.
  constexpr std::array published{0.250000, 0.002397, 0.001204, 0.000804, 0.000603,
                                 0.000483, 0.000403, 0.000345, 0.000302, 0.000269};
  constexpr Count sweeps = 1000;
  const int size = options.size.value_or(4096);
  if (size < 256) throw InputError("laplace needs a size of 256 or more");
  const Count total = sweeps * (options.repeats + 2);
  DiffusionCase problem = Builtin{size, size, total, 0.25}.to_case();
  problem.initial = Value(0);
  problem.sides[0].outside = Value(1);

  Results results;
  const auto end = static_cast<double>(total);
  const ModelRun run(problem, options.context, {true, options.is_single});
  Model& model = run.start();
  for (const double expected : published) {
    const std::string name = "CHANGE." + std::to_string(model.clock().steps);
    const double change = largest_change_in_one_step(model, end);
    results.add(name, change);
    results.check(name, std::abs(change - expected) <= 0.6e-6);
    model.advance(end, 99);
  }
  results.add_rate(
      "JACOBI", "SWEEPS_PER_S", sweeps,
      time_repeats(model.ranks(), options.repeats, [&] { model.advance(end, sweeps); }));
  problem.time.reset();
  time_solve(results, "MULTIGRID", problem, options);
  return results;
}

}  // namespace

Benchmarks steady_benchmarks() {
  return {{"steady", steady}, {"square", square}, {"balls", balls}, {"laplace", laplace}};
}

}  // namespace nijimi::diffusion
