#pragma once

#include "diffusion/cut/layers.hpp"

namespace nijimi::diffusion {

// All of one material in a cell.
struct Piece {
  int material;
  double volume;
  Point anchor;  // its centroid, or if that is not in it, a point nearby that is
  Bounds bounds;
  Point conductivity{};
};

// Where a solid in a cell meets one patch, and faces mostly one side.
struct Skin {
  int material;
  int patch;
  int side;
  double area;
  Point at;      // its middle
  Point sample;  // a point near that which is exactly on it
  Point normal;  // the way out there
  double depth;  // the mean distance of the cell's node behind it
};

// What one cell holds. Its one value of u is that of its host, the best conductor in it, continued
// to its node (the ghost fluid of Liu, Fedkiw and Kang, 2000). The node is the cell's centre,
// even if that lies in a fluid. But where the continuation would pass the fluid's own value, or
// every surface lies across an axis, it is the centre of what held and ambient regions leave of the
// cell.
struct CellContents {
  static constexpr int no_host = -1;

  Cell cell;
  Bounds bounds, inner;
  Layers layers;
  std::vector<Piece> pieces;
  std::vector<Skin> skins;                  // but for those on the cell's faces
  std::array<std::vector<double>, 3> cuts;  // by axis, where what it holds changes form
  bool is_aligned = true;                   // every surface in it lies across an axis
  int host = no_host;
  Point node{};
  bool is_node_central = true;
  Point anchor{};  // the node, or if that is not in the host, a point that is

  // The cell is within the grid.
  CellContents(const DiffusionCase& problem, const Cell& place, Layers over_it);

  bool is_cut() const { return pieces.size() > 1; }
  bool is_solved() const { return host != no_host; }
  int material() const;  // the host, or else the largest piece's

  // Of a material here, across a surface with that normal. A table counts at its largest.
  double conductivity(int material, const Point& normal) const;
};

struct LineSample {
  double at, weight;
  double from, to;  // the stretch that it lies in
};

// Gauss's two points between each pair of cuts. A missing dimension has one, of weight 1.
std::vector<LineSample> samples_between(double from, double to, std::vector<double> cuts);

// The two other axes. If one of them is missing, it is the second.
constexpr std::array<int, 2> axes_across(int axis) {
  return {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2};
}

}  // namespace nijimi::diffusion
