#pragma once

#include "flood/river/rivers.hpp"
#include "flood/structures/barrel.hpp"
#include "flood/structures/fittings.hpp"

namespace nijimi::flood {

// Every rank works out all of them alike.
class Culverts {
 public:
  // Refuses an end that has no land or river, or is buried.
  Culverts(const Domain& domain, Fittings& fittings);

  bool watches_rivers() const;

  // Finds what each would pass as the water stands, and returns the limit of the waves from that.
  CflLimit watch(const std::vector<double>& pool_levels);

  // Moves that for a step, but never so much that the levels at the two ends cross.
  void step(double dt, Rivers& rivers);

  // The discharge of each link of the rivers, with that of any culvert which goes the same way.
  std::vector<double> along_links(const Rivers& rivers) const;
  bool follows_river(int culvert) const { return pipes_[culvert].links.count > 0; }

  std::vector<double> discharges;  // in the last step

 private:
  // An end: a pool of a river, or the cells in front of it.
  struct Mouth {
    double invert = 0;
    std::optional<int> pool{};
    std::vector<int> cells{};  // among the watched, from the lowest up
    std::optional<RiverPlace> place{};
  };
  struct Pond {
    double level;
    double area;    // that takes up a change
    double volume;  // above the invert
  };
  struct Pipe {
    Barrel barrel;
    std::array<Mouth, 2> mouths;
    double wanted = 0;
    Span links{};           // that it passes under, if both its mouths are in one reach
    double downstream = 1;  // or −1
  };

  Mouth mouth_of(const Culvert& culvert, int end, Fittings& fittings) const;
  double depth_over_invert(const Mouth& mouth, int cell) const;
  Pond pond_at(const Mouth& mouth, const std::vector<double>& pool_levels) const;
  void pour(const Mouth& mouth, double volume, Rivers& rivers);

  const Domain& domain_;
  WatchedCells& watched_;
  std::vector<Pipe> pipes_;
};

}  // namespace nijimi::flood
