#pragma once

// One function for each command: arguments in, report out.

#include <CLI/App.hpp>
#include <functional>
#include <string>

#include "base/text.hpp"
#include "case/case.hpp"
#include "model/model.hpp"

namespace nijimi::app {

struct Outcome {
  Report report{};
  bool has_passed = true;
  std::string summary{};  // for a person at a terminal
};

// Each of these declares its options, and returns what to do once they have been parsed.
using Action = std::function<Outcome(const Communicator& ranks)>;
Action builtin_command(CLI::App& command);
Action run_command(CLI::App& command);
Action effective_command(CLI::App& command);
Action plot_command(CLI::App& command);
Action example_command(CLI::App& command);
Action compare_command(CLI::App& command);
Action bench_command(CLI::App& command);
Action info_command(CLI::App& command);

void add_precision_option(CLI::App& command, bool& is_single);
void add_solver_options(CLI::App& command, Method& method, std::filesystem::path& save);

// METHOD, PRECISION, BACKEND, DEVICE and RANKS.
Report describe_method(const Communicator& ranks, bool is_tuned, bool is_single);

// What the program runs on, and how it was built.
Report describe_machine(const Communicator& ranks);

void append(Report& report, const Report& more);
inline std::string verdict(bool has_passed) { return has_passed ? "PASS" : "FAIL"; }

// A line for the user on standard error, from the first rank.
void tell(const Communicator& ranks, const std::string& message);

}  // namespace nijimi::app
