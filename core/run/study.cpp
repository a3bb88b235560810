#include "run/study.hpp"

#include <fmt/format.h>

#include <set>

#include "base/stopwatch.hpp"
#include "io/hdf5.hpp"
#include "io/result_file.hpp"
#include "run/checkpoint.hpp"
#include "run/error_estimate.hpp"

namespace nijimi {
namespace {

constexpr double most_laid_cells = 1 << 26;
constexpr int most_refinement = 1 << 12;

// 1, 2, 3, 4, 6, 8, 12 and so on: halving cells would cost too much in one go in 3-D.
int next_refinement(int refinement) {
  return refinement == 1 ? 2 : refinement % 3 == 0 ? refinement / 3 * 4 : refinement / 2 * 3;
}

// The readings of one case on several grids.
class Convergence {
 public:
  struct Verdict {
    Readings errors;
    double excess = 0;  // the largest error, over what the tolerance allows it
    std::string worst;
    std::vector<std::string> unbounded;
  };

  void add(int refinement, const RunResult& result) {
    Readings all = result.summary.readings();
    all.add(result.readings);
    grids_.insert_or_assign(refinement, std::move(all));
  }

  std::size_t count() const { return grids_.size(); }

  // Of the first grid's readings, or the last's.
  Verdict judge(bool is_of_first, double tolerance) const {
    Verdict verdict;
    for (const Reading& reading : (is_of_first ? *grids_.begin() : *grids_.rbegin()).second) {
      std::vector<Trial> trials;
      for (const auto& [refinement, readings] : grids_) {
        if (const Reading* same = readings.find(reading.name))
          trials.push_back({1.0 * refinement, same->value});
      }
      if (!reading.scale || trials.size() < 2) continue;
      // The solves and the sums are no better than this.
      const double noise = 1e-9 * std::abs(reading.value) +
                           (std::isfinite(*reading.scale) ? 1e-5 * tolerance * *reading.scale : 0);
      double error = noise + (is_of_first ? error_of_coarsest(trials) : error_of_finest(trials));
      const double drift = std::abs(trials.back().value - trials.front().value);
      if (std::isinf(error) && drift < 1e3 * noise) error = noise + drift;
      verdict.errors.add("ERROR." + reading.name, error);
      const double allowed = std::max(tolerance * *reading.scale, 10 * noise);
      if (std::isinf(error)) {
        verdict.unbounded.push_back(reading.name);
      } else if (error > verdict.excess * allowed && error > 1e-300) {
        verdict.excess = error / allowed;
        verdict.worst = reading.name;
      }
    }
    return verdict;
  }

 private:
  std::map<int, Readings> grids_;  // by refinement
};

// The grid that an unfinished or finished run was on.
std::optional<Laying> stored_laying(const Communicator& ranks, const Case& problem,
                                    const RunOptions& options) {
  std::vector<double> numbers;
  ranks.on_first([&] {
    if (exists(options.checkpoint) && is_checkpoint(options.checkpoint)) {
      const io::Hdf5File file(options.checkpoint, io::Hdf5File::Mode::read);
      if (file.has("laying")) file.read("laying", {0}, {2}, numbers = {0, 0});
    } else if (exists(problem.output.file) && io::is_result(problem.output.file)) {
      const io::Hdf5File file(problem.output.file, io::Hdf5File::Mode::read);
      if (file.has_attribute("time", "end_laying")) numbers = file.numbers("time", "end_laying");
    }
  });
  numbers = ranks.concatenate(numbers);
  if (numbers.size() != 2) return std::nullopt;
  return Laying{static_cast<int>(numbers[0]), numbers[1]};
}

class Studier {
 public:
  Studier(std::unique_ptr<ModelCase> problem, const Context& context, const Method& method,
          RunOptions options, const Tell& tell)
      : case_(std::move(problem)),
        context_(context),
        method_(method),
        options_(std::move(options)),
        tell_(tell) {}

  Study run_as_given() {
    const bool is_verified = options_.verify || case_->tolerance;
    std::vector<std::unique_ptr<ModelCase>> finer;
    if (is_verified) finer.push_back(case_->refined({2}));
    // A third grid shows the order, if it costs little.
    if (is_verified &&
        finer[0]->grid.box().count() << case_->grid.dimensions <= (case_->time ? 1 << 16 : 1 << 21))
      finer.push_back(case_->refined({4}));

    Study study{set_up(std::move(case_)), {}};
    if (is_verified) require_free_outputs(*study.run);
    for (std::size_t n = 0; n < finer.size(); ++n)
      convergence_.add(2 << n, run_to_end(*set_up(without_outputs(std::move(finer[n]))),
                                          {.display = options_.display}));
    study.result = run_to_end(*study.run, options_);
    if (!is_verified) return study;
    convergence_.add(1, study.result);
    const std::optional<double> tolerance = study.run->problem().tolerance;
    conclude(study, convergence_.judge(true, tolerance.value_or(1e-2)),
             tolerance ? "use more cells, or leave them out" : "");
    return study;
  }

  Study run_laid(Laying laying, double tolerance) {
    method_.steady_residual = 1e-6 * tolerance;
    const std::optional<Laying> stored =
        options_.resume ? stored_laying(context_.ranks, *case_, options_) : std::nullopt;
    if (stored) laying.horizon = stored->horizon;
    const Output& output = case_->output;
    const bool has_outputs = !(output.file.empty() && output.probes.empty() &&
                               output.images.empty() && options_.save.empty());
    require_free_outputs(*set_up(case_->refined(laying)));

    // A grid writes the outputs only if it is expected to be the last.
    for (double expected = INFINITY;;) {
      const bool is_early = laying.refinement < (stored ? stored->refinement : has_outputs ? 3 : 1);
      const bool writes = !is_early && (!has_outputs || expected < 2 || options_.resume);
      Study study = run_on(laying, writes);
      convergence_.add(laying.refinement, study.result);
      const Convergence::Verdict verdict = convergence_.judge(false, tolerance);
      const int next = next_refinement(laying.refinement);
      const double step = 1.0 * next / laying.refinement;
      if (convergence_.count() >= 3 && !is_early) {
        const std::string obstacle =
            verdict.excess > 1 ? obstacle_to_refining(study, step, verdict.excess) : "";
        if (verdict.excess <= 1 || !obstacle.empty()) {
          if (!writes) study.run.reset();
          if (!writes) study = run_on(laying, true);
          conclude(study, verdict, obstacle);
          return study;
        }
      }
      if (convergence_.count() >= 3 && !is_early && stopwatch_.seconds() > 5)
        tell_(shortfall_of(study, verdict) + "; refining");
      expected = verdict.excess / (step * step);
      laying.refinement = next;
    }
  }

 private:
  static std::unique_ptr<ModelCase> without_outputs(std::unique_ptr<ModelCase> problem) {
    problem->drop_output_files();
    return problem;
  }

  RunOptions options_without_files() const {
    return {.display = options_.display, .kept = options_.kept};
  }

  std::unique_ptr<ModelRun> set_up(std::unique_ptr<ModelCase> problem) {
    auto run = std::make_unique<ModelRun>(std::move(problem), context_, method_);
    for (const std::string& note : run->model().notes()) {
      if (told_.insert(note).second) tell_(note);
    }
    return run;
  }

  // Before the work on other grids.
  void require_free_outputs(const ModelRun& run) const {
    const std::string obstacle = check_outputs(run, options_);
    context_.ranks.on_first([&] {
      if (!obstacle.empty()) throw InputError(obstacle);
    });
  }

  Study run_on(const Laying& laying, bool writes) {
    auto problem = case_->refined(laying);
    Study study{set_up(writes ? std::move(problem) : without_outputs(std::move(problem))), {}};
    study.result = run_to_end(*study.run, writes ? options_ : options_without_files());
    // What is there from now on is this study's own.
    if (writes) std::tie(options_.resume, options_.force) = std::pair{false, true};
    return study;
  }

  std::string obstacle_to_refining(const Study& study, double step, double excess) const {
    const Case& problem = study.run->problem();
    const int dimensions = problem.grid.dimensions;
    const auto cells = static_cast<double>(problem.grid.box().count());
    const double growth = std::pow(step, dimensions);
    // The first estimates are rough, and may yet fall fast.
    const double hoped =
        convergence_.count() > 4 ? cells * std::pow(excess / 2, dimensions / 2.0) : 0;
    if (std::max(cells * growth, hoped) > most_laid_cells ||
        problem.laying.value_or(Laying{}).refinement >= most_refinement)
      return "meeting it would take too many cells, so raise grid.tolerance";
    // The present grid's memory is freed first.
    return context_.has_memory((1.2 * growth - 1) * study.run->model().bytes_needed())
               ? ""
               : "a finer grid would not fit in the memory";
  }

  static std::string shortfall_of(const Study& study, const Convergence::Verdict& verdict) {
    return fmt::format("on {} cells, the error of {} is {:.3g} times what the tolerance allows",
                       study.run->problem().grid.describe_cells(), verdict.worst, verdict.excess);
  }

  // With no advice, a missed tolerance is no fault.
  void conclude(Study& study, const Convergence::Verdict& verdict,
                const std::string& advice) const {
    study.result.readings.add(verdict.errors);
    study.result.seconds = stopwatch_.seconds();
    for (const std::string& name : verdict.unbounded) {
      tell_(name +
            " grows without end as the cells shrink, so it has no true value; the cause is "
            "usually two held values that meet");
    }
    if (verdict.excess <= 1 || advice.empty() || !study.result.summary.fault.empty()) return;
    study.result.summary.fault = shortfall_of(study, verdict) + "; " + advice;
  }

  std::unique_ptr<ModelCase> case_;
  const Context& context_;
  Method method_;
  RunOptions options_;
  const Tell& tell_;
  std::set<std::string> told_;
  Convergence convergence_;
  Stopwatch stopwatch_;
};

}  // namespace

Study run_study(std::unique_ptr<ModelCase> problem, const Context& context, const Method& method,
                const RunOptions& options, const Tell& tell) {
  const std::optional<Laying> laying = problem->laying;
  const double tolerance = problem->tolerance.value_or(0);
  Studier studier(std::move(problem), context, method, options, tell);
  return laying ? studier.run_laid(*laying, tolerance) : studier.run_as_given();
}

}  // namespace nijimi
