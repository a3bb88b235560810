#include <fmt/format.h>
#include <sys/resource.h>

#include "bench/baselines.hpp"
#include "diffusion/bench/problems.hpp"
#include "diffusion/bench/steady_benchmarks.hpp"
#include "diffusion/kind.hpp"

namespace nijimi::diffusion {
namespace {

using namespace bench;

constexpr double giga = 1e9;

int plane_size(const Options& options) {
  return options.size.value_or(runs_on_gpu() ? 16384 : 8192);
}
int cube_size(const Options& options) { return options.size.value_or(512); }

// Times `steps` steps of one case after another.
class Stepping {
 public:
  Stepping(const Options& options, int usual_steps)
      : options_(options),
        ranks_(options.context.ranks),
        steps_(options.steps.value_or(usual_steps)) {
    results.is_single = options.is_single;
    results.add("STEPS", steps_);
  }

  Count total_steps() const { return Count{steps_} * (options_.repeats + 1); }

  void add_size(const Builtin& builtin) {
    results.report.emplace_back("SIZE",
                                std::to_string(builtin.nx) + "x" + std::to_string(builtin.ny));
  }

  struct Run {
    double rate;
    std::optional<ModelRun> solver;
    Model* model;
  };

  // With `reads`, each repeat also takes what an output time does: the balance and the probes.
  Run run(const std::string& name, const DiffusionCase& problem, bool is_tuned = true,
          bool reads = false) {
    Run run{0, {}, nullptr};
    const double bytes = peak_bytes([&] {
      run.model =
          &run.solver.emplace(problem, options_.context, Method{is_tuned, options_.is_single})
               .start();
    });
    const Timing timing = time_repeats(ranks_, options_.repeats, [&] {
      run.model->advance(static_cast<double>(total_steps()), steps_);
      if (reads) run.model->summary();
      if (reads) run.model->readings();
    });
    const auto cells = static_cast<double>(problem.grid.box().count());
    run.rate = results.add_rate(name, "G_PER_S", cells * steps_ / giga, timing);
    results.add(name + ".BYTES_PER_CELL", ranks_.sum(bytes) / cells);
    const Summary summary = run.model->summary();
    results.check(name, summary.passes());
    return run;
  }

  double sine_modes(const std::string& name, const SineModes& modes, bool is_tuned) {
    const DiffusionCase problem = modes.to_case();
    const Run done = run(name, problem, is_tuned);
    const Cell cell = done.model->block().cell_at(done.model->block().count() * 3 / 7);
    double value = 0;
    done.model->read("u", Box::around(cell), std::span(&value, 1));
    const double error = ranks_.max(std::abs(value - modes.exact(cell, total_steps())));
    results.check(
        name, error <= static_cast<double>(total_steps()) * (options_.is_single ? 3e-7 : 1e-15));
    if (name == "TUNED") {
      results.add("TRANSFER.SECONDS", seconds_for(ranks_, [&] {
                    visit_slabs(*done.model, done.model->main_field(),
                                [](const Box&, std::span<const double>) {});
                  }));
    }
    return done.rate;
  }

  // Tuned and reference, which must end at the same field. Returns the tuned rate.
  double both_methods(const std::string& name, const DiffusionCase& problem) {
    const auto outcome = [&](const std::string& its_name, bool is_tuned) {
      const Run done = run(its_name, problem, is_tuned);
      const Summary summary = done.model->summary();
      return std::pair{done.rate, std::array{summary.min, summary.max, summary.stored()}};
    };
    const auto tuned = outcome(name, true);
    results.check(name, tuned.second == outcome(name + ".REFERENCE", false).second);
    return tuned.first;
  }

  // In GB/s, counting what is read and what is written.
  double copy_bandwidth(Count doubles) {
    const Checked copy = time_copy(ranks_, doubles / ranks_.count(), options_.repeats);
    results.check("COPY", copy.is_right);
    return results.add_rate("COPY", "GB_PER_S", 16.0 * static_cast<double>(doubles) / giga,
                            copy.timing);
  }

  void against_plain_loop(const std::string& name, int dimensions, int size, double rate) {
    if (runs_on_gpu() || ranks_.count() > 1) return;
    const Checked plain =
        time_plain_loop(dimensions, size, steps_, options_.is_single, options_.repeats);
    results.check("PLAIN_LOOP", plain.is_right);
    const double updates = std::pow(size - 2, dimensions) * steps_ / giga;
    const std::string loop = name == "TUNED" ? "PLAIN_LOOP" : name + ".PLAIN_LOOP";
    results.add(name + ".OVER_PLAIN_LOOP",
                rate / results.add_rate(loop, "G_PER_S", updates, plain.timing));
  }

  double bytes_per_value() const { return options_.is_single ? 4 : 8; }

  Results results;

 private:
  Options options_;
  Communicator ranks_;
  int steps_;
};

Results plane(const Options& options) {
  const int usual_steps = runs_on_gpu() ? 160 : 48;
  Stepping stepping(options, usual_steps);
  Results& results = stepping.results;
  const int size = plane_size(options);
  const Builtin builtin{size, options.size_y.value_or(size), stepping.total_steps()};
  stepping.add_size(builtin);

  const double tuned = stepping.sine_modes("TUNED", {builtin}, true);
  const double reference = stepping.sine_modes("REFERENCE", {builtin}, false);
  const double point_source = stepping.run("POINT_SOURCE", builtin.to_case()).rate;
  if (builtin.nx == builtin.ny) stepping.against_plain_loop("TUNED", 2, size, tuned);
  if (!options.is_single) {
    Options in_single = options;
    in_single.is_single = true;
    Stepping single(in_single, usual_steps);
    const double rate = single.sine_modes("SINGLE", {builtin}, true);
    results.check("SINGLE", single.results.is_right);
    results.add("SINGLE.G_PER_S", rate);
    results.add("SINGLE.OVER_TUNED", rate / tuned);
  }

  const Count cells = builtin.nx * builtin.ny;
  const double copy = stepping.copy_bandwidth(cells);
  const Communicator& ranks = options.context.ranks;
  const Checked add = time_vector_add(ranks, cells / ranks.count(), options.repeats);
  results.check("VECTOR_ADD", add.is_right);
  results.add_rate("VECTOR_ADD", "GB_PER_S", 24.0 * static_cast<double>(cells) / giga, add.timing);
  results.add("TUNED.OVER_REFERENCE", tuned / reference);
  results.add("POINT_SOURCE.OVER_TUNED", point_source / tuned);
  results.add("REFERENCE.OVER_COPY", reference * 2 * stepping.bytes_per_value() / copy);
  return results;
}

Results rate(const Options& options) {
  Stepping stepping(options, runs_on_gpu() ? 160 : 96);
  const SineModes modes{
      {plane_size(options), options.size_y.value_or(plane_size(options)), stepping.total_steps()}};
  stepping.add_size(modes.builtin);
  stepping.sine_modes("TUNED", modes, true);
  stepping.sine_modes("REFERENCE", modes, false);
  return stepping.results;
}

Results sides(const Options& options) {
  Stepping stepping(options, runs_on_gpu() ? 400 : 144);
  const int size = plane_size(options);
  stepping.results.add("SIZE", size);
  const double builtin =
      stepping.sine_modes("BUILT_IN", {{size + 2, size + 2, stepping.total_steps()}}, true);
  const auto compare = [&](const std::string& name, const DiffusionCase& problem) {
    const double rate = stepping.run(name, problem, true, true).rate;
    stepping.results.add(name + ".OVER_BUILT_IN", rate / builtin);
    return rate;
  };
  DiffusionCase problem = rough_box(2, size, stepping.total_steps());
  problem.probes = {{"corner", {0, 0, 0}}, {"middle", {size / 2.0, size / 2.0, 0}}};
  add_sides(problem);
  const double square = compare("SIDES", problem);
  problem.materials[0].source = Value(0.01);
  stepping.results.add("WITH_SOURCE.OVER_SIDES", compare("WITH_SOURCE", problem) / square);
  problem.materials[0].source = Value();
  problem.grid.size[1] *= 1.5;
  stepping.results.add("OBLONG_CELLS.OVER_SIDES", compare("OBLONG_CELLS", problem) / square);
  problem.grid.size[1] = size;
  problem.sides = {};
  problem.grid.periodic = {true, true, false};
  compare("PERIODIC", problem);
  return stepping.results;
}

Results cube(const Options& options) {
  Stepping stepping(options, runs_on_gpu() ? 48 : 16);
  const int size = cube_size(options);
  stepping.results.add("SIZE", size);
  DiffusionCase problem = rough_box(3, size, stepping.total_steps());
  add_sides(problem);
  const double tuned = stepping.both_methods("TUNED", problem);
  stepping.against_plain_loop("TUNED", 3, size, tuned);
  problem.materials[0].source = Value(0.01);
  stepping.results.add("WITH_SOURCE.OVER_TUNED",
                       stepping.both_methods("WITH_SOURCE", problem) / tuned);
  return stepping.results;
}

Results materials(const Options& options) {
  Stepping stepping(options, runs_on_gpu() ? 48 : 16);
  const double copy = stepping.copy_bandwidth(Count{plane_size({})} * plane_size({}));
  for (const int dimensions : {2, 3}) {
    const std::string name = "MATERIALS_" + std::to_string(dimensions) + "D";
    const int size = options.size.value_or(dimensions == 2 ? 8192 : 384);
    stepping.results.add(name + ".SIZE", size);
    DiffusionCase problem = rough_box(dimensions, size, stepping.total_steps());
    add_sides(problem);
    // Fewer materials in a small grid, so that each has some cells.
    const int width = std::max(size / (dimensions == 2 ? 100 : 15), 1);
    add_materials(problem, std::min(size, DiffusionCase::most_materials), width);
    const double rate = stepping.both_methods(name, problem);
    stepping.results.add(name + ".OVER_COPY", rate * (2 * stepping.bytes_per_value() + 1) / copy);
    stepping.against_plain_loop(name, dimensions, size, rate);
    problem.materials.back().source = Value(0.01);
    stepping.run(name + ".WITH_SOURCE", problem);
  }
  return stepping.results;
}

// A beam ten cells in radius that crosses a seventh of a cell in each step, as in laser welding.
Results beam(const Options& options) {
  Stepping stepping(options, runs_on_gpu() ? 240 : 24);
  for (const int dimensions : {2, 3}) {
    const std::string name = "BEAM_" + std::to_string(dimensions) + "D";
    const int size = options.size.value_or(dimensions == 2 ? 2048 : 200);
    stepping.results.add(name + ".SIZE", size);
    DiffusionCase problem = rough_box(dimensions, size, stepping.total_steps());
    Value& source = problem.materials[0].source;
    source = Value(0.01);
    const double constant = stepping.run(name + ".CONSTANT", problem).rate;
    const auto add = [&](const std::string& kind, const std::string& formula) {
      source = formula_value(formula, problem.grid);
      stepping.results.add(name + kind + ".COST",
                           constant / stepping.run(name + kind, problem).rate);
    };
    const std::string straight = fmt::format("(x - 10 - t / 7)^2 + (y - {})^2", size / 2.0);
    const std::string circling =
        fmt::format("(x - {0} - 14 * cos(t / 98))^2 + (y - {0} - 14 * sin(t / 98))^2", size / 2.0);
    const std::string depth = dimensions == 3 ? fmt::format("({} - z)", size) : "0";
    add(".STRAIGHT", fmt::format("exp(-({} + {}^2) / 100)", straight, depth));
    add(".CIRCLING", fmt::format("exp(-({} + {}^2) / 100)", circling, depth));
    add(".TOP_HAT", fmt::format("({} < 100) * exp(-{}^2 / 100)", straight, depth));
    add(".CIRCLING_TOP_HAT", fmt::format("({} < 100) * exp(-{}^2 / 100)", circling, depth));
    if (dimensions == 3)
      add(".CONE", fmt::format("{1} < 20 ? exp(-({0}) / (10 - {1} / 4)^2) : 0", straight, depth));
  }
  return stepping.results;
}

Results scaling(const Options& options) {
  const Communicator& ranks = options.context.ranks;
  Stepping stepping(options, 96);
  const int size = plane_size(options);
  stepping.results.add("SIZE", size);
  stepping.sine_modes("STRONG", {{size, size, stepping.total_steps()}}, true);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  stepping.results.add("STRONG.PEAK_MB_PER_RANK",
                       ranks.max(static_cast<double>(usage.ru_maxrss)) * 1024 / 1e6);
  const auto weak = static_cast<int>(size / 2.0 * std::sqrt(ranks.count()));
  stepping.results.add("WEAK.SIZE", weak);
  stepping.results.add(
      "WEAK.G_PER_S_PER_RANK",
      stepping.sine_modes("WEAK", {{weak, weak, stepping.total_steps()}}, true) / ranks.count());
  return stepping.results;
}

}  // namespace

Benchmarks benchmarks() {
  Benchmarks all{{"diffusion", plane},     {"rate", rate}, {"sides", sides},    {"cube", cube},
                 {"materials", materials}, {"beam", beam}, {"scaling", scaling}};
  all.merge(steady_benchmarks());
  return all;
}

}  // namespace nijimi::diffusion
