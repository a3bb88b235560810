#include "run/outputs.hpp"

#include <set>

#include "base/error.hpp"
#include "parallel/device.hpp"
#include "run/end_state.hpp"
#include "run/result_layout.hpp"
#include "run/spool.hpp"

namespace nijimi {
namespace {

// By any name: through symbolic links, and as hard links.
void require_distinct(const Case& problem, const std::vector<io::Path>& outputs) {
  std::vector<io::Path> taken = problem.input_files;
  std::ranges::copy(problem.sidecar_files, std::back_inserter(taken));
  taken.push_back(problem.file);
  std::set<io::Path> names;
  for (const io::Path& path : outputs) {
    std::error_code absent;
    const auto is_same = [&](const io::Path& other) { return equivalent(path, other, absent); };
    const bool is_new_name =
        names.insert(weakly_canonical(absolute(io::followed(path)), absent)).second;
    if (std::ranges::any_of(taken, is_same) || (!is_new_name && !absent))
      throw InputError("cannot write " + path.string() +
                       ": the run already reads or writes that file");
  }
}

void require_own(const io::Path& path, bool is_own) {
  if (is_own) return;
  throw InputError("the run needs the name " + path.string() +
                   ", but nijimi did not make that file; move it away");
}

// Only the first rank looks, since a shared file system may show the others a change late.
bool is_true_on_first(const Communicator& ranks, const std::function<bool()>& test) {
  bool answer = false;
  ranks.on_first([&] { answer = test(); });
  return ranks.max(answer ? 1 : 0) > 0;
}

}  // namespace

Outputs::Outputs(const ModelCase& problem, Model& model, const RunOptions& options)
    : case_(problem),
      model_(model),
      layout_(layout_of(problem, model)),
      frames_{problem.output_times()},
      is_resumed_(options.resume) {
  const Output& output = problem.output;
  if (problem.time && !(options.checkpoint.empty() && output.file.empty()))
    provenance_.emplace(problem, model, options);
  if (provenance_ && !options.checkpoint.empty())
    checkpoint_.emplace(options.checkpoint, problem, model, *provenance_);
  if (!output.file.empty())
    writers_.push_back(make_result_writer(problem, layout_, model, provenance_));
  if (!output.probes.empty()) writers_.push_back(make_history_writer(problem, model));
  if (!output.maps.empty()) writers_.push_back(make_map_writer(problem, model));
  for (const plot::Choice& image : output.images)
    writers_.push_back(make_picture_writer(problem, layout_, model, image, is_resumed_));
  if (!options.save.empty())
    writers_.push_back(make_npy_writer(model, options.save, options.save_ring));
  if (options.kept != nullptr)
    writers_.push_back(make_result_keeper(layout_, model, *options.kept));
  claim_paths();
}

// After an error, a checkpoint with nothing in it would only be in the way.
Outputs::~Outputs() {
  std::error_code ignored;
  if (checkpoint_ && has_bare_checkpoint_ && model_.ranks().is_first())
    remove(io::followed(checkpoint_->path()), ignored);
}

std::vector<io::Path> Outputs::results() const {
  std::vector<io::Path> paths;
  for (const auto& writer : writers_) std::ranges::copy(writer->paths(), std::back_inserter(paths));
  return paths;
}

void Outputs::claim_paths() {
  std::vector<io::Path> paths = results();
  for (const auto& writer : writers_) paths.push_back(writer->spool());
  if (checkpoint_) paths.push_back(checkpoint_->path());
  std::erase(paths, io::Path());
  const bool has_twin = is_true_on_first(model_.ranks(), [&] {
    require_distinct(case_, paths);
    for (const io::Path& path : paths) {
      if (claims_.emplace_back(path).is_granted()) continue;
      // Two runs that write nothing else may share a case. The first one's checkpoint serves both.
      if (writers_.empty() && !is_resumed_) return true;
      throw InputError("another run is writing " + path.string());
    }
    if (checkpoint_ && exists(checkpoint_->path()))
      require_own(checkpoint_->path(), is_checkpoint(checkpoint_->path()));
    for (const auto& writer : writers_) {
      // Format 1 gave a spool no mark.
      const io::Path spool = writer->spool();
      if (exists(spool))
        require_own(spool, is_spool(spool) ||
                               (checkpoint_ && checkpoint_->is_old_and_names(writer->paths()[0])));
    }
    return false;
  });
  if (has_twin) checkpoint_.reset();
}

std::string Outputs::obstacle() const {
  if (checkpoint_ && exists(checkpoint_->path()))
    return checkpoint_->path().string() +
           " is an unfinished run; --resume goes on with it, and --force starts again";
  for (const io::Path& path : results()) {
    if (exists(path)) return path.string() + " already exists; --force replaces it";
  }
  for (const auto& writer : writers_) {
    if (exists(writer->spool()))
      return writer->spool().string() + " is of an unfinished run; --force replaces it";
  }
  return "";
}

double Outputs::checksum() const {
  double sum = 0;
  model_.ranks().on_first([&] {
    for (const auto& writer : writers_)
      sum += frames_.recorded > 0 ? writer->checksum(frames_.recorded) : 0;
  });
  return model_.ranks().sum(sum);
}

io::Path Outputs::checkpoint() const {
  return checkpoint_ && case_.output.checkpoint_minutes > 0 ? checkpoint_->path() : io::Path();
}

void Outputs::plan_resumption() {
  std::optional<double> stored_checksum;
  std::vector<double> times;
  if (is_true_on_first(model_.ranks(),
                       [&] { return checkpoint_ && exists(checkpoint_->path()); })) {
    if (checkpoint_) std::tie(times, stored_checksum) = checkpoint_->inspect();
  } else if (provenance_ &&
             is_true_on_first(model_.ranks(), [&] { return exists(case_.output.file); })) {
    times = inspect_end_state(case_.output.file, *provenance_);
    is_from_result_ = true;
  } else if (is_true_on_first(model_.ranks(), [&] { return !obstacle().empty(); })) {
    throw InputError(
        std::string(
            "there is no checkpoint to resume, and the outputs are of a run that has ended") +
        (case_.time ? ", which cannot go on without output.file" : "") + "; --force starts again");
  }
  if (times.empty()) return;
  require_not_past_end(times.back());
  // The frame of an earlier end stays.
  frames_.recorded = std::ssize(times);
  const double last = times.back();
  std::ranges::copy_if(frames_.times, std::back_inserter(times),
                       [&](double time) { return time > last * (1 + 1e-9); });
  frames_.times = times;
  layout_.frames = std::ssize(times);
  if (stored_checksum && checksum() != *stored_checksum)
    throw InputError(
        "the probes or a picture's frames have changed since the checkpoint; start again with "
        "--force");
}

bool Outputs::needs_readings() const {
  return case_.time ? std::ranges::any_of(writers_, &OutputWriter::needs_readings)
                    : !case_.output.probes.empty();
}

void Outputs::require_not_past_end(double time) const {
  if (time <= case_.whole_run().to) return;
  throw InputError("time.end is " + brief(case_.whole_run().to) +
                   " s, but the run has already reached " + brief(time) + " s");
}

Outputs::Observation Outputs::observe() const {
  const Summary summary = model_.summary();
  return {summary, needs_readings() ? readings_of(model_, summary) : Readings{}};
}

void Outputs::start() {
  if (case_.time && needs_readings())
    layout_.readings = describe_readings(case_, at_start_.emplace(observe()).readings);
  for (const auto& writer : writers_) writer->check_readings();
  if (frames_.recorded == 0) return;
  at_start_.reset();
  if (is_from_result_) {
    restore_end_state(case_.output.file, model_);
  } else if (checkpoint_) {
    checkpoint_->restore_model();
  }
  require_not_past_end(model_.clock().time);
}

void Outputs::remove_old_results(bool growing_too) const {
  model_.ranks().on_first([&] {
    for (const auto& writer : writers_) {
      if (writer->is_growing() && !growing_too) continue;
      for (const io::Path& path : writer->paths()) io::remove_file(path);
    }
  });
}

void Outputs::open() {
  const bool is_growing = std::ranges::any_of(writers_, &OutputWriter::is_growing);
  const bool is_finished = frames_.recorded == std::ssize(frames_.times);
  for (const auto& writer : writers_) writer->prepare(frames_);
  if (checkpoint_ && frames_.recorded == 0 && (writers_.empty() || checkpoint().empty())) {
    model_.ranks().on_first([&] { io::remove_file(checkpoint_->path()); });
  } else if (checkpoint_ && (frames_.recorded == 0 || (is_from_result_ && !is_finished))) {
    checkpoint_->write(frames_.so_far(), checksum());
    const auto has_spool = [](const auto& writer) { return !writer->spool().empty(); };
    has_bare_checkpoint_ =
        frames_.recorded == 0 && !is_growing && std::ranges::none_of(writers_, has_spool);
  }
  if (is_growing && !is_finished) remove_old_results(frames_.recorded == 0);
  for (const auto& writer : writers_) writer->open(frames_);
}

std::optional<Summary> Outputs::record() {
  const ProfileRegion region("nijimi::run::output");
  const Count frame = frames_.recorded++;
  if (writers_.empty()) return std::nullopt;
  const auto [summary, readings] = at_start_ ? *std::exchange(at_start_, {}) : observe();
  for (const auto& writer : writers_) writer->record(frame, readings);
  return summary;
}

void Outputs::attend() {
  for (const auto& writer : writers_) writer->attend();
}

void Outputs::write_checkpoint() {
  const ProfileRegion region("nijimi::run::checkpoint");
  for (const auto& writer : writers_) writer->secure();
  if (checkpoint_) checkpoint_->write(frames_.so_far(), checksum());
  has_bare_checkpoint_ = false;
}

void Outputs::finish() {
  const ProfileRegion region("nijimi::run::finish");
  // A single file is replaced in one go.
  if (results().size() > 1) remove_old_results(false);
  for (const auto& writer : writers_) writer->finish();
  model_.ranks().barrier();
  model_.ranks().on_first([&] {
    if (checkpoint_) io::remove_file(checkpoint_->path());
    for (const auto& writer : writers_) io::remove_file(writer->spool());
  });
}

void refuse_to_resume(const io::Path& path, const std::string& parts) {
  throw InputError(path.string() + " lacks " + parts +
                   " that the checkpoint had; start again with --force");
}

}  // namespace nijimi
