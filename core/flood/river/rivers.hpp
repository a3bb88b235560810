#pragma once

#include "flood/river/bank_flow.hpp"
#include "flood/river/river_start.hpp"
#include "flood/surface/domain.hpp"

namespace nijimi::flood {

// The water in the rivers. Every rank steps all of it alike, and the banks of its own cells.
class Rivers {
 public:
  // If `is_watched`, the host has the pools' levels after every step.
  Rivers(const Domain& domain, const RiverStart& start, bool is_watched);

  // Its state and maps, by their names in a checkpoint.
  const std::map<std::string, Array<double>>& arrays() const { return arrays_; }
  std::vector<double> on_host(const std::string& name) const { return to_host(arrays_.at(name)); }
  // After some of those have been set. Maps that have not been set start from the present.
  void restart(double time);

  const double* levels_on_device() const { return channels_.level; }
  const std::vector<double>& levels() const { return levels_; }
  // Takes effect in levels() at once, and in the river with the next step.
  void add_water(int pool, double volume);

  void set_time(const Period& step);
  // Of what enters at the nodes, in that step.
  CflLimit node_limit(const Period& step) const;
  // Of the water as it stands.
  CflLimit flow_limit(const SurfaceState& land, const ControlSetting* breaches) const;

  // Lets rain fall in, and moves water over the banks and then along the reaches.
  void step(const SurfaceState& land, const ControlSetting* breaches, const CellValues& rain,
            const Period& period);

  // Through the nodes, since the last call. The same on every rank.
  BoundaryVolumes take_volumes();

  struct Maps {
    double *speed, *max_depth, *peak_time, *arrival;
    double *part_speed, *max_speed, *hazard;  // of each of its three parts
    double arrival_depth;
  };

 private:
  double* add_array(const std::string& name, const std::vector<double>& values);
  void exchange(const BankFlow& flow, const CellValues& rain, double dt);

  const Domain& domain_;
  const RiverMap& map_;
  bool is_watched_;
  Array<ProfileRow> rows_;
  Array<Shape> shapes_;
  Array<Section> sections_;
  Array<Pool> pools_;
  Array<RiverLink> links_;
  Array<Bank> banks_;
  Array<BankPiece> pieces_;
  Array<int> pool_links_, pool_banks_, own_banks_;
  Array<Count> pool_cells_;  // their offsets; negative on other ranks
  SharedArray<double> node_values_;
  std::map<std::string, Array<double>> arrays_;
  Channels channels_{};
  Maps maps_{};
  Array<double> spills_, rains_;  // by bank, and by cell of a pool
  Array<double> added_;           // by pool
  Array<double> next_velocity_, next_discharge_;
  Array<double> supply_;            // by pool: the part of what is drawn from it that it can give
  Array<BoundaryVolumes> crossed_;  // by node
  std::vector<double> levels_, added_on_host_;
};

}  // namespace nijimi::flood
