#pragma once

#include <map>
#include <optional>

#include "base/text.hpp"
#include "bench/timing.hpp"

namespace nijimi::bench {

struct Options {
  Context context;
  std::optional<int> size;  // cells along each axis; the default suits the device
  std::optional<int> size_y;
  std::optional<int> steps;
  int repeats = 5;
  bool is_single = false;
};

struct Results {
  Report report;
  bool is_right = true;
  bool is_single = false;  // as it ran: solves have no choice

  void add(const std::string& key, double value) { report.emplace_back(key, brief(value)); }

  // Adds NAME.UNIT, NAME.SECONDS and NAME.SPREAD, and returns the rate.
  double add_rate(const std::string& name, const std::string& unit, double amount,
                  const Timing& timing) {
    add(name + "." + unit, amount / timing.seconds);
    add(name + ".SECONDS", timing.seconds);
    add(name + ".SPREAD", timing.spread);
    return amount / timing.seconds;
  }

  void check(const std::string& name, bool passes) {
    if (!passes) report.emplace_back(name + ".CHECK", "FAIL");
    is_right = is_right && passes;
  }
};

using Benchmarks = std::map<std::string, Results (*)(const Options&)>;

// The one that belongs to no model.
Results himeno(const Options& options);

}  // namespace nijimi::bench
