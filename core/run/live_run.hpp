#pragma once

#include "run/batch_size.hpp"
#include "run/study.hpp"

namespace nijimi {

// A run that its caller advances, reads and changes, on one rank. It writes no files.
class LiveRun {
 public:
  // A grid that nijimi lays is first found by running the whole case.
  LiveRun(std::unique_ptr<ModelCase> problem, const Context& context, const Display& display,
          const Tell& tell);

  const io::ResultLayout& layout() const { return layout_; }
  std::vector<std::string> field_names() const;
  const io::ResultField& field(const std::string& name) const;
  const Clock& clock() const { return run_->model().clock(); }
  double end() const { return stops_.back(); }

  // If a Heartbeat stops it, it has got part of the way, and can go on.
  void advance_to(double time);

  // Throws if the check fails.
  Readings readings();

  // Whole fields, with x fastest.
  std::vector<double> read(const std::string& name);
  void write(const std::string& name, std::span<const double> values);

 private:
  const Summary& summary();

  Display display_;
  std::unique_ptr<ModelRun> run_;
  io::ResultLayout layout_;
  std::vector<double> stops_;
  BatchSize batch_;
  std::optional<Summary> summary_;  // of the present state, if already taken
};

}  // namespace nijimi
