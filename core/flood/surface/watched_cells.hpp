#pragma once

#include <map>

#include "flood/surface/domain.hpp"
#include "flood/surface/surface_state.hpp"

namespace nijimi::flood {

// A few cells whose water every rank's host sees after each step, and can add to.
class WatchedCells {
 public:
  explicit WatchedCells(const Domain& domain) : domain_(domain) {}

  // Returns the index of a cell of land. Every rank adds the same ones, before start().
  int add(const Cell& cell);
  void start();

  // Starts to copy the water. Once the device has finished, collect() makes it known.
  void fetch(const SurfaceState& land) const;
  void collect();

  double ground(int index) const { return grounds_[index]; }
  Water<double> water(int index) const {
    return {values_[3 * index], values_[3 * index + 1], values_[3 * index + 2]};
  }
  double depth(int index) const { return water(index).depth; }

  // The depth here changes at once, and the surface's with pour_out().
  void add_water(int index, double volume);
  void pour_out(const SurfaceState& land);

 private:
  const Domain& domain_;
  std::map<Cell, int> indices_;
  std::vector<double> grounds_, values_;
  std::vector<Count> offsets_;  // negative for the cells of other ranks
  Array<Count> offsets_on_device_;
  SharedArray<double> fetched_, volumes_;
  bool has_volumes_ = false;
};

}  // namespace nijimi::flood
