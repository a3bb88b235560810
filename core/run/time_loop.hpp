#pragma once

#include "model/model_run.hpp"
#include "run/options.hpp"

namespace nijimi {

struct RunResult {
  Summary summary;
  Readings readings;
  double seconds = 0;  // stepping, outputs on the way and the final read, but not the set-up
  double start = 0;    // the time that it went on from
  double stepping_seconds = 0;
  double output_seconds = 0;  // on readings and files, while no step was being taken
  std::vector<io::Path> files{};
};

// Starts the model, takes it to the end, and writes the case's outputs. Before all that, it
// refuses a run whose files could not be written, or would replace something.
RunResult run_to_end(const ModelRun& run, const RunOptions& options = {});

// Refuses as that does, and changes nothing. But of a file in the way, it only returns the message.
std::string check_outputs(const ModelRun& run, const RunOptions& options);

}  // namespace nijimi
