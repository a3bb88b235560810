#pragma once

#include "flood/structures/controls.hpp"
#include "flood/structures/culverts.hpp"
#include "flood/structures/edges.hpp"
#include "model/readings.hpp"

namespace nijimi::flood {

// The discharge across each transect, levee and named edge, from its left to its right.
class Transects {
 public:
  // What does not flow over the surface.
  struct Conduits {
    std::vector<double> links, culverts, banks;
  };

  // Refuses a transect that no water can cross.
  Transects(const Domain& domain, const Edges& edges, const Culverts& culverts);

  bool is_empty() const { return transects_.empty(); }

  // On every rank. The halo has been filled.
  Readings read(const SurfaceState& land, const Controls& controls, const Conduits& conduits) const;

 private:
  struct Signed {
    int index;
    double sign;
  };
  struct Transect {
    std::string name;
    std::vector<SignedFace> faces{};  // this rank's
    std::vector<Signed> links{}, culverts{}, banks{};
  };

  bool add_faces(const Lines& lines, Transect& transect) const;
  void add_conduits(const Lines& lines, const Culverts& culverts, Transect& transect) const;

  const Domain& domain_;
  std::vector<Transect> transects_;
};

}  // namespace nijimi::flood
