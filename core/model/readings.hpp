#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace nijimi {

struct Reading {
  std::string name;  // such as PROBE.name or FLOW.name
  double value;
  // What its error is held against. Infinite if any error will do, and none if it has no estimate.
  std::optional<double> scale{};
};

inline constexpr double any_error = std::numeric_limits<double>::infinity();

// Numbers by name, which keep the order that they are printed in.
class Readings {
 public:
  void add(std::string name, double value, std::optional<double> scale = std::nullopt) {
    list_.push_back({std::move(name), value, scale});
  }
  void add(const Readings& more) { list_.insert(list_.end(), more.begin(), more.end()); }

  const Reading* find(const std::string& name) const {
    const auto found = std::ranges::find(list_, name, &Reading::name);
    return found == list_.end() ? nullptr : &*found;
  }
  double at(const std::string& name) const {
    if (const Reading* found = find(name)) return found->value;
    throw std::out_of_range("there is no reading " + name);
  }

  std::vector<Reading>::const_iterator begin() const { return list_.begin(); }
  std::vector<Reading>::const_iterator end() const { return list_.end(); }

 private:
  std::vector<Reading> list_;
};

// What the readings mean whose names fit a pattern. In the pattern and the label, * is a name.
struct ReadingKind {
  enum class Rank {
    detail,
    headline,  // in the summary on a terminal
    curve      // and among the curves that are drawn by default
  };

  std::string pattern, label, quantity, units;
  Rank rank = Rank::detail;

  // None if the name does not fit.
  std::optional<std::string> label_for(const std::string& name) const {
    const std::size_t star = pattern.find('*');
    if (star == std::string::npos) return name == pattern ? std::optional(label) : std::nullopt;
    if (name.size() < pattern.size() || !name.starts_with(pattern.substr(0, star)) ||
        !name.ends_with(pattern.substr(star + 1)))
      return std::nullopt;
    return std::string(label).replace(label.find('*'), 1, name, star,
                                      name.size() + 1 - pattern.size());
  }
};

// The account of one conserved quantity.
struct Balance {
  // The largest errors that pass, before any allowance for the rounding of each step.
  static constexpr double transient_limit = 1e-10;
  static constexpr double steady_limit = 1e-8;

  std::string name;
  double stored = 0;
  double error = 0;  // relative, in what is stored, given what has flowed
  double limit = transient_limit;

  bool passes() const { return error <= limit; }
};

struct Summary {
  double min = 0;  // of the main field
  double max = 0;
  std::vector<Balance> balances;  // at least one; the first is the main one
  std::string fault{};            // any other reason not to trust the result
  double scale = any_error;       // of the main field

  double stored() const { return balances.front().stored; }
  // The largest error; NaN if any is.
  double balance() const {
    double worst = 0;
    for (const Balance& each : balances) {
      if (each.error > worst || std::isnan(each.error)) worst = each.error;
    }
    return worst;
  }
  bool passes() const { return std::ranges::all_of(balances, &Balance::passes) && fault.empty(); }

  // Why it does not pass.
  std::string failure() const {
    return fault.empty() ? "the balance is out by " + brief(balance()) : fault;
  }

  Readings readings() const {
    Readings all;
    all.add("MIN", min, scale);
    all.add("MAX", max, scale);
    all.add("MASS", stored(), any_error);
    all.add("BALANCE", balance());
    if (balances.size() == 1) return all;
    for (const Balance& each : balances) {
      all.add("MASS." + each.name, each.stored);
      all.add("BALANCE." + each.name, each.error);
    }
    return all;
  }
};

}  // namespace nijimi
