#pragma once

#include "case/case.hpp"
#include "io/file.hpp"
#include "model/model.hpp"

namespace nijimi {

struct RunOptions {
  io::Path checkpoint;  // empty for none
  io::Path save;        // the final field as npy; empty for none
  int save_ring = 0;
  bool resume = false;
  bool force = false;  // replace existing files
};

struct RunResult {
  Summary summary;
  std::vector<Reading> readings;
  double seconds = 0;  // stepping, outputs on the way and the final read, but not the set-up
};

// Refuses a run whose files could not be written, or would replace something. Changes nothing.
void check_outputs(const Case& problem, Model& model, const RunOptions& options);

// Starts the model, takes it to the end, and writes the case's outputs.
RunResult run_to_end(const Case& problem, Model& model, const RunOptions& options = {});

}  // namespace nijimi
