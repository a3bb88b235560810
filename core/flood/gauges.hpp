#pragma once

#include "flood/river/rivers.hpp"
#include "flood/surface/watched_cells.hpp"
#include "model/readings.hpp"

namespace nijimi::flood {

// The case's probes, each placed on the surface or in a river.
class Gauges {
 public:
  // Refuses a probe that has nothing to read.
  Gauges(const Domain& domain, WatchedCells& watched);

  // After every step.
  void note_peaks(double time);
  // For a state whose peaks only a map knows.
  void take_peaks_from(const std::function<double(const Cell&)>& max_depth);

  // `discharges` are by link.
  Readings read_present(const Rivers& rivers, const std::vector<double>& discharges) const;
  Readings read_speeds_and_peaks(const Rivers& rivers) const;

  std::vector<double> peaks, peak_times;  // by probe; a river keeps its own

 private:
  struct Site {
    std::vector<Cell> cells{};  // one, or more if it is on a face or a corner; none in a river
    std::vector<int> watched{};
    int link = 0;
    int pool = 0;
  };
  struct Mean {
    double depth = 0;
    double speed = 0;
  };

  Mean mean_at(const Site& site) const;

  const Domain& domain_;
  const WatchedCells& watched_;
  std::vector<Site> sites_;  // by probe
};

}  // namespace nijimi::flood
