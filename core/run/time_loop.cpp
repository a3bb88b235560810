#include "run/time_loop.hpp"

#include "base/heartbeat.hpp"
#include "base/stopwatch.hpp"
#include "parallel/device.hpp"
#include "run/batch_size.hpp"
#include "run/outputs.hpp"
#include "run/progress.hpp"
#include "run/signals.hpp"

namespace nijimi {
namespace {

// The clocks and signals of all ranks after a batch of steps. The ranks must act on it together.
struct BatchStatus {
  double batch_seconds = 0;
  double seconds_since_check = 0;
  double seconds_since_checkpoint = 0;
  int signal = 0;

  void join(const BatchStatus& other) {
    batch_seconds = std::max(batch_seconds, other.batch_seconds);
    seconds_since_check = std::max(seconds_since_check, other.seconds_since_check);
    seconds_since_checkpoint = std::max(seconds_since_checkpoint, other.seconds_since_checkpoint);
    signal = std::max(signal, other.signal);
  }
};

class TimeLoop {
 public:
  TimeLoop(const ModelRun& run, const RunOptions& options)
      : run_(run),
        case_(run.problem()),
        model_(run.model()),
        outputs_(case_, model_, options),
        display_(options.display),
        batch_(model_.plan().steps_per_pass) {
    model_.ranks().on_first([&] {
      const std::string obstacle = options.force || options.resume ? "" : outputs_.obstacle();
      if (!obstacle.empty()) throw InputError(obstacle);
    });
    if (options.resume) outputs_.plan_resumption();
  }

  RunResult run() {
    run_.start();
    outputs_.start();
    const double start = model_.clock().time;
    fence();
    const Stopwatch stopwatch;
    if (case_.time) {
      step_to_end();
    } else {
      solve();
      outputs_.open();
      record_if_due();
    }
    RunResult result{summary_ ? *summary_ : model_.summary(), model_.readings(), 0};
    result.seconds = stopwatch.seconds();
    result.start = start;
    result.files = outputs_.results();
    outputs_.finish();
    result.stepping_seconds = stepping_seconds_;
    result.output_seconds = stopwatch.seconds() - stepping_seconds_;
    return result;
  }

 private:
  void advance(double stop, Count most_steps) {
    const ProfileRegion region("nijimi::run::advance");
    const Stopwatch stopwatch;
    model_.advance(stop, most_steps);
    summary_.reset();
    fence();
    stepping_seconds_ += stopwatch.seconds();
  }

  void solve() {
    Progress progress(display_);
    const Heartbeat heartbeat([&] {
      if (model_.ranks().is_first()) progress.show_solve();
    });
    advance(0, 1);
  }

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
    const double start = model_.clock().time;
    Progress progress(display_);
    for (const double stop : outputs_.frames().times) {
      while (model_.clock().time < stop) {
        const Stopwatch stopwatch;
        const Count steps_before = model_.clock().steps;
        advance(stop, batch_.steps());
        const BatchStatus status = model_.ranks().join(
            BatchStatus{stopwatch.seconds(), since_check_.seconds(), since_checkpoint_.seconds(),
                        watch ? SignalWatch::received() : 0});
        outputs_.attend();
        record_if_due();
        if (model_.ranks().is_first()) progress.show(start, model_.clock().time, end);
        Heartbeat::beat();
        batch_.adjust(model_.clock().steps - steps_before, status.batch_seconds);
        if (model_.clock().time < end) attend_to(status);
      }
    }
  }

  void attend_to(const BatchStatus& status) {
    const io::Path checkpoint = outputs_.checkpoint();
    const bool is_checkpoint_due =
        !checkpoint.empty() && (status.signal != 0 || status.seconds_since_checkpoint >=
                                                          60 * case_.output.checkpoint_minutes);
    if (is_checkpoint_due ||
        status.seconds_since_check > std::max(2.0, 30 * status.batch_seconds)) {
      model_.summary();  // stops a run whose values are no longer finite
      since_check_ = {};
    }
    if (!is_checkpoint_due) return;
    outputs_.write_checkpoint();
    since_checkpoint_ = {};
    if (status.signal != 0) {
      throw Interrupted("stopped at t = " + brief(model_.clock().time) +
                            " s; --resume goes on from " + checkpoint.string(),
                        status.signal);
    }
  }

  const ModelRun& run_;
  const ModelCase& case_;
  Model& model_;
  Outputs outputs_;
  const Display& display_;
  BatchSize batch_;
  std::optional<Summary> summary_;  // of the present state, if already taken
  double stepping_seconds_ = 0;
  Stopwatch since_check_, since_checkpoint_;
};

}  // namespace

RunResult run_to_end(const ModelRun& run, const RunOptions& options) {
  return TimeLoop(run, options).run();
}

std::string check_outputs(const ModelRun& run, const RunOptions& options) {
  Outputs outputs(run.problem(), run.model(), options);
  if (options.resume) outputs.plan_resumption();
  return options.force || options.resume ? "" : outputs.obstacle();
}

}  // namespace nijimi
