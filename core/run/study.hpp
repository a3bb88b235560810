#pragma once

#include "run/time_loop.hpp"

namespace nijimi {

struct Study {
  std::unique_ptr<ModelRun> run;  // that gave the answer, and wrote the outputs
  RunResult result;
};

using Tell = std::function<void(const std::string&)>;

// Runs a case to its end. A laid grid is refined until the case's tolerance is met, and a given one
// that is to be verified is also run on finer ones. The readings then end with ERROR.name for each,
// and a tolerance that is missed is the summary's fault. `tell` gets any notes.
Study run_study(
    std::unique_ptr<ModelCase> problem, const Context& context, const Method& method = {},
    const RunOptions& options = {}, const Tell& tell = [](const std::string&) {});

}  // namespace nijimi
