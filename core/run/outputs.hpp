#pragma once

#include <list>

#include "io/claim.hpp"
#include "model/model_run.hpp"
#include "run/checkpoint.hpp"
#include "run/output.hpp"

namespace nijimi {

// All the files of a run. Whenever it is killed, they are all of one run, which can be resumed.
class Outputs {
 public:
  // Claims them. Refuses a run whose files could not be written, or are another's, or are inputs.
  Outputs(const ModelCase& problem, Model& model, const RunOptions& options);
  ~Outputs();
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  // Why a new run would lose something without --force; empty if it would not.
  std::string obstacle() const;

  // Finds where an earlier run left off, if there was one that got anywhere, or refuses to.
  void plan_resumption();
  // Learns what the started model reads, and then takes it there.
  void start();

  void open();
  const Frames& frames() const { return frames_; }
  // Returns the summary, if it has had to take one.
  std::optional<Summary> record();

  // Empty unless the run is to write checkpoints as it goes.
  io::Path checkpoint() const;
  void attend();
  void write_checkpoint();

  void finish();
  std::vector<io::Path> results() const;

 private:
  struct Observation {
    Summary summary;
    Readings readings;
  };

  Observation observe() const;
  bool needs_readings() const;
  double checksum() const;
  void claim_paths();
  void require_not_past_end(double time) const;
  void remove_old_results(bool growing_too) const;

  const ModelCase& case_;
  Model& model_;
  io::ResultLayout layout_;
  std::optional<Provenance> provenance_;
  std::vector<std::unique_ptr<OutputWriter>> writers_;
  std::optional<Checkpoint> checkpoint_;
  std::list<io::Claim> claims_;  // on the first rank
  Frames frames_;
  std::optional<Observation> at_start_;  // until the first frame has had it
  bool is_resumed_;
  bool has_bare_checkpoint_ = false;  // with no frames in it or on disk
  bool is_from_result_ = false;
};

}  // namespace nijimi
