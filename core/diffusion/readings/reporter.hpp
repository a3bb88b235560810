#pragma once

#include "diffusion/readings/inspection.hpp"
#include "diffusion/readings/probe.hpp"
#include "model/model.hpp"

namespace nijimi::diffusion {

// Takes the readings, and keeps those that sum up the run so far. Every rank makes each call.
template <class Real>
class Reporter {
 public:
  explicit Reporter(Physics& physics);

  void look_for_peaks(const Field<Real>& u, double time);

  // Once u has been set from outside, the case no longer bounds it.
  void forget_bounds() { bounds_ = {-INFINITY, INFINITY}; }

  // That has come through this rank's faces, by patch.
  void add_heat(std::vector<double> by_patch);

  // The step is the last one, or 0 if that was not explicit.
  Readings readings(const Field<Real>& u, double time, double explicit_step);

  // Widens the summary's range to take in the surfaces, and gives it its scale.
  void add_surfaces(const Field<Real>& u, double time, Summary& summary);

  void save(RestartState& restart) const;
  void restore(const RestartState& restart);

 private:
  struct Peak {
    double value = -std::numeric_limits<double>::infinity();
    double time = 0;

    void add(double now, double when) {
      if (now > value) *this = {now, when};
    }
  };

  std::vector<double> probe_values(const Field<Real>& u, double time) const;
  // Of the surface. Returns whether all its conditions have values then.
  bool set_instant(double time);
  Inspection inspect_at(const Field<Real>& u, double time);
  double bounded(double value) const { return std::clamp(value, bounds_.min, bounds_.max); }
  std::vector<double> flows_at(const Field<Real>& u, double time, double explicit_step);
  std::vector<double> powers(const Field<Real>& u, double time);
  void add_peaks(const std::vector<double>& probes, const Inspection& found, double time);
  double scale_of_values(const Field<Real>& u, const Inspection& found, double time) const;
  void add_span(Readings& readings, const std::string& prefix, const std::string& name,
                const Span& span, double scale) const;
  std::vector<std::pair<int, std::string>> named_patches() const;

  Physics& physics_;
  const DiffusionCase& case_;
  std::vector<std::unique_ptr<PointProbe>> probes_;
  std::vector<int> solids_;     // that have names
  std::vector<Peak> peaks_;     // of the probes, and then of those
  std::vector<double> totals_;  // of heat, by patch
  Extremes bounds_;
  Extremes initial_values_;
};

}  // namespace nijimi::diffusion
