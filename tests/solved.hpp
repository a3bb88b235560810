#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "models.hpp"

namespace nijimi {

// The ranks that the tests run on.
Context& test_context();

// A case run to its end without writing a file. Every run's balance is checked.
struct Solved {
  explicit Solved(std::unique_ptr<ModelCase> problem, const Method& method = {});
  template <std::derived_from<ModelCase> Particular>
  explicit Solved(const Particular& problem, const Method& method = {})
      : Solved(std::make_unique<Particular>(problem), method) {}
  explicit Solved(const std::string& text, const std::vector<std::string>& overrides = {},
                  const Method& method = {});
  static Solved example(const std::string& name, const std::vector<std::string>& overrides = {});

  double at(const Cell& cell) const { return field[grid.box().position(cell)]; }
  double probe(const std::string& name) const { return readings.at("PROBE." + name); }
  double flow(const std::string& name) const { return readings.at("FLOW." + name); }

  // The largest difference from a formula in x, y, z and t, over the cells' centres at the end.
  double error_from(const std::string& formula) const;

  Grid grid;
  std::string scheme, schedule, notes;
  Clock clock;
  Summary summary;
  std::map<std::string, double> readings;
  std::map<std::string, std::vector<double>> fields;  // the whole of each, on every rank
  std::vector<double> field;                          // the main one
};

// The message of the exception that an action throws, or "accepted".
std::string refusal(const std::function<void()>& action);

inline testing::AssertionResult mentions(const std::string& message, const std::string& words) {
  if (message.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << message << "\" does not mention \"" << words << '"';
}

// Writes a file in a folder of this process's own, which goes when the process does.
std::string temporary_file(const std::string& name, const std::string& contents);

}  // namespace nijimi
