#pragma once

#include "diffusion/cut/ways.hpp"
#include "grid/layout.hpp"

namespace nijimi::diffusion {

inline constexpr unsigned all_sides = (1U << side_count) - 1;

// A place on the way from a cell to another or to a skin, as a Mark is.
struct Gauge {
  int material;
  Point at;
  Count cell, other;  // offsets
  int skin;           // in CutPlan::skins, or −1
  double part;
  double volume;  // that it stands for, over the mean cell's
  bool is_sure;   // else its value is rough, or continued beyond the material, and is no extreme
  unsigned sides = 0;  // a bit for each side of its cell whose value it may stand for
  int rise = -1;       // in Gauges::rises
};

struct Gauges {
  std::vector<Gauge> all;
  std::vector<Rise> rises;

  void add(Gauge gauge, Rise rise);
};

// An irregular cell of the block, whose outlets will be the skins from `first_skin` on.
class GaugedCell {
 public:
  GaugedCell(const DiffusionCase& problem, const Mosaic& mosaic, const Layout& layout,
             const Cell& cell, const CellWays& ways, int first_skin);

  bool is_sure() const { return is_sure_; }

  void add_pieces(Gauges& gauges) const;
  void add_joint(int side, Gauges& gauges) const;
  void add_outlets(Gauges& gauges) const;

 private:
  bool is_sliver(const Cell& cell) const;
  unsigned sides_reached_by(const Piece& piece) const;
  Rise rise_at(const Mark& mark, int side) const;
  // Fails if the stack ends at a skin that is not among the outlets.
  bool add_layer(const Piece& piece, const Stack& stack, Gauges& gauges) const;

  const DiffusionCase& case_;
  const Mosaic& mosaic_;
  const Layout& layout_;
  Cell cell_;
  const CellWays& ways_;
  Count offset_;
  int first_skin_;
  bool is_sure_;
};

}  // namespace nijimi::diffusion
