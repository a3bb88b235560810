#include "run/time_loop.hpp"

#include "base/stopwatch.hpp"
#include "parallel/ranks.hpp"
#include "parallel/runtime.hpp"
#include "run/checkpoint.hpp"
#include "run/output.hpp"
#include "run/progress.hpp"
#include "run/save.hpp"
#include "run/signals.hpp"

namespace nijimi {
namespace {

// What any rank has seen since the last look. The ranks must act on it together.
struct News {
  double spell_seconds = 0;
  double seconds_since_check = 0;
  double seconds_since_checkpoint = 0;
  int signal = 0;

  void join(const News& other) {
    spell_seconds = std::max(spell_seconds, other.spell_seconds);
    seconds_since_check = std::max(seconds_since_check, other.seconds_since_check);
    seconds_since_checkpoint = std::max(seconds_since_checkpoint, other.seconds_since_checkpoint);
    signal = std::max(signal, other.signal);
  }
};

class TimeLoop {
 public:
  TimeLoop(const Case& problem, Model& model, const RunOptions& options)
      : case_(problem),
        model_(model),
        options_(options),
        writers_(make_writers(problem, model)),
        output_times_(problem.output_times()),
        spell_(model.steps_per_pass()) {
    check_outputs(problem, writers_, options);
    if (!options.checkpoint.empty()) checkpoint_.emplace(options.checkpoint, problem, model);
  }

  RunResult run() {
    model_.start();
    if (options_.resume && checkpoint_) frames_ = checkpoint_->read();
    fence();
    const Stopwatch stopwatch;
    if (case_.time) {
      step_to_end(case_.time->end);
    } else {
      model_.advance(0, 1);
      open_writers();
      record_if_due();
    }
    RunResult result{summary_ ? *summary_ : model_.summary(), model_.readings(), 0};
    result.seconds = stopwatch.seconds();

    if (!options_.save.empty()) save_field(model_, options_.save, options_.save_ring);
    for (const auto& writer : writers_) writer->finish();
    ranks::barrier();
    if (checkpoint_ && ranks::is_first()) remove(checkpoint_->path());
    return result;
  }

 private:
  void open_writers() {
    // An older run's checkpoint would describe files that are about to go.
    if (checkpoint_ && !options_.resume && ranks::is_first()) remove(checkpoint_->path());
    for (const auto& writer : writers_) writer->open(frames_);
  }

  void record_if_due() {
    if (frames_ == std::ssize(output_times_) || model_.clock().time < output_times_[frames_])
      return;
    if (!writers_.empty()) {
      summary_ = model_.summary();
      for (const auto& writer : writers_) writer->record(frames_, *summary_);
    }
    ++frames_;
  }

  void step_to_end(double end) {
    std::optional<SignalWatch> watch;
    if (checkpoint_) watch.emplace();
    open_writers();
    record_if_due();
    Progress progress(model_.clock().time, end);
    for (const double stop : output_times_) {
      while (model_.clock().time < stop) {
        const Stopwatch stopwatch;
        const Count steps_before = model_.clock().steps;
        model_.advance(stop, spell_);
        summary_.reset();
        fence();
        const News news =
            ranks::join(News{stopwatch.seconds(), since_check_.seconds(),
                             since_checkpoint_.seconds(), watch ? SignalWatch::received() : 0});
        record_if_due();
        progress.show(model_.clock().time);
        if (model_.clock().steps - steps_before == spell_) adjust_spell(news.spell_seconds);
        if (model_.clock().time < end) attend_to(news);
      }
    }
  }

  // Spells of steps are short enough to answer a signal promptly, and long enough to cost nothing.
  void adjust_spell(double seconds) {
    if (seconds < 0.1) spell_ *= 2;
    if (seconds > 0.5 && spell_ > model_.steps_per_pass()) spell_ /= 2;
  }

  void attend_to(const News& news) {
    const bool is_checkpoint_due =
        checkpoint_ &&
        (news.signal != 0 || news.seconds_since_checkpoint >= 60 * case_.output.checkpoint_minutes);
    if (is_checkpoint_due || news.seconds_since_check > std::max(2.0, 30 * news.spell_seconds)) {
      model_.summary();  // stops a run whose values are no longer finite
      since_check_ = {};
    }
    if (!is_checkpoint_due || !checkpoint_) return;
    for (const auto& writer : writers_) writer->secure();
    checkpoint_->write(frames_);
    since_checkpoint_ = {};
    if (news.signal != 0) {
      throw Interrupted("stopped at t = " + brief(model_.clock().time) +
                            " s; --resume goes on from " + checkpoint_->path().string(),
                        news.signal);
    }
  }

  const Case& case_;
  Model& model_;
  const RunOptions& options_;
  Writers writers_;
  std::optional<Checkpoint> checkpoint_;
  std::vector<double> output_times_;
  Count frames_ = 0;
  Count spell_;
  std::optional<Summary> summary_;  // of the present state, if already taken
  Stopwatch since_check_, since_checkpoint_;
};

}  // namespace

RunResult run_to_end(const Case& problem, Model& model, const RunOptions& options) {
  return TimeLoop(problem, model, options).run();
}

}  // namespace nijimi
