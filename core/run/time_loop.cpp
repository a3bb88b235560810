#include "run/time_loop.hpp"

#include "base/stopwatch.hpp"
#include "parallel/ranks.hpp"
#include "parallel/runtime.hpp"
#include "run/outputs.hpp"
#include "run/progress.hpp"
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
        outputs_(problem, model, options),
        spell_(model.steps_per_pass()) {
    ranks::on_first([&] {
      const std::string obstacle = options.force || options.resume ? "" : outputs_.obstacle();
      if (!obstacle.empty()) throw InputError(obstacle);
    });
    if (options.resume) outputs_.plan_resumption();
  }

  RunResult run() {
    model_.start();
    outputs_.resume();
    const double start = model_.clock().time;
    fence();
    const Stopwatch stopwatch;
    if (case_.time) {
      step_to_end();
    } else {
      model_.advance(0, 1);
      outputs_.open();
      record_if_due();
    }
    RunResult result{summary_ ? *summary_ : model_.summary(), model_.readings(), 0};
    result.seconds = stopwatch.seconds();

    result.start = start;
    outputs_.finish();
    return result;
  }

 private:
  void record_if_due() {
    const Frames& frames = outputs_.frames();
    if (frames.recorded < std::ssize(frames.times) &&
        model_.clock().time >= frames.times[frames.recorded])
      summary_ = outputs_.record();
  }

  void step_to_end() {
    const double end = outputs_.frames().times.back();
    std::optional<SignalWatch> watch;
    if (!outputs_.checkpoint().empty()) watch.emplace();
    outputs_.open();
    record_if_due();
    Progress progress(model_.clock().time, end);
    for (const double stop : outputs_.frames().times) {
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
    const io::Path checkpoint = outputs_.checkpoint();
    const bool is_checkpoint_due =
        !checkpoint.empty() &&
        (news.signal != 0 || news.seconds_since_checkpoint >= 60 * case_.output.checkpoint_minutes);
    if (is_checkpoint_due || news.seconds_since_check > std::max(2.0, 30 * news.spell_seconds)) {
      model_.summary();  // stops a run whose values are no longer finite
      since_check_ = {};
    }
    if (!is_checkpoint_due) return;
    outputs_.write_checkpoint();
    since_checkpoint_ = {};
    if (news.signal != 0) {
      throw Interrupted("stopped at t = " + brief(model_.clock().time) +
                            " s; --resume goes on from " + checkpoint.string(),
                        news.signal);
    }
  }

  const Case& case_;
  Model& model_;
  Outputs outputs_;
  Count spell_;
  std::optional<Summary> summary_;  // of the present state, if already taken
  Stopwatch since_check_, since_checkpoint_;
};

}  // namespace

RunResult run_to_end(const Case& problem, Model& model, const RunOptions& options) {
  return TimeLoop(problem, model, options).run();
}

std::string check_outputs(const Case& problem, Model& model, const RunOptions& options) {
  Outputs outputs(problem, model, options);
  if (options.resume) outputs.plan_resumption();
  return options.force || options.resume ? "" : outputs.obstacle();
}

}  // namespace nijimi
