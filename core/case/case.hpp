#pragma once

// A case as plain, checked values.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "case/value.hpp"
#include "grid/grid.hpp"
#include "io/date.hpp"
#include "plot/choice.hpp"

namespace nijimi {

enum class Scheme { automatic, explicit_steps, implicit_steps };

struct Time {
  double end = 0;
  std::optional<double> step;
  std::string step_origin;
  Scheme scheme = Scheme::automatic;
  double fineness = 1;  // the error of chosen steps is as if they were this many times shorter
};

// Of a grid that nijimi lays itself.
struct Laying {
  int refinement = 1;  // how many times as fine it is as the coarsest
  double horizon = 0;  // the end of the run that it was laid for
};

struct Output {
  static constexpr double most_frames = 100'000;

  std::filesystem::path file, probes;  // empty if not wanted
  std::filesystem::path maps;          // how the names of the maps begin
  std::vector<plot::Choice> images;
  std::optional<double> every;
  std::vector<double> times{};        // in place of that
  std::vector<std::string> fields{};  // that the file is to have beside the usual ones
  double checkpoint_minutes = 10;     // 0 for none but on a signal
};

struct Probe {
  std::string name;
  Point at{};
  std::string origin{};
};

// What every model's case has.
struct Case {
  static constexpr int most_probes = 1000;

  Grid grid;
  std::optional<Laying> laying;
  std::optional<double> tolerance;  // for the errors of readings, beside their scales
  std::string coordinate_system;    // as WKT; empty if unknown
  std::optional<Time> time;         // without it, the steady state
  std::optional<io::Date> start;    // of time 0
  Output output;
  std::vector<Probe> probes;

  std::filesystem::path file;
  std::string text;      // as the user wrote it, with overrides
  std::string identity;  // the settings that decide the result, in a canonical form
  std::vector<std::filesystem::path> input_files;
  std::vector<std::filesystem::path> sidecar_files;  // that describe those

  void drop_output_files() { output = {{}, {}, {}, {}, output.every, output.times}; }

  Period whole_run() const { return {0, time ? time->end : 0}; }

  // 0, those that the case asks for, and the end.
  std::vector<double> output_times() const;
  // The shortest time between those that it asks for; infinite if there are none.
  double output_interval() const;
};

// How a case is computed. No choice changes what it means.
struct Method {
  bool is_tuned = true;
  bool is_single = false;
  // A steady solve ends when both are this small: the residual beside the first one, and the net
  // inflow beside the gross flows.
  double steady_residual = 1e-12;
  double steady_balance = 1e-9;
};

// The fewest equal steps, none longer than `step` beyond round-off, that cover a span of time.
Count steps_across(double span, double step);

}  // namespace nijimi
