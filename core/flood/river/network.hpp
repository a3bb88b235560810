#pragma once

// The parts that rivers are cut into, as the host and the device both hold them.

#include "flood/river/profile.hpp"

namespace nijimi::flood {

// Some consecutive entries of an array.
struct Span {
  int first = 0;
  int count = 0;
};

// A survey's rows, by depth.
struct Shape {
  Span whole;
  std::array<Span, 3> parts;  // the left overbank, the channel and the right overbank
  std::array<double, 3> manning;
};

// At each depth, its area and its conveyance lie between those of two surveys.
struct Section {
  std::array<int, 2> shapes{};
  double part = 0;  // of the way from the first to the second
  double bed = 0;
  double length = 0;         // of its link, that it stands for
  bool is_surveyed = false;  // it is the first shape itself, and may choke the flow
};

// The case's nodes are the first pools.
struct Pool {
  Span storage;  // rows, by level
  Span links;    // in RiverMap::pool_links
  Span banks;    // in RiverMap::pool_banks
  Span cells;    // with data between its banks, in RiverMap::pool_cells
  RiverNode::Kind kind = RiverNode::Kind::junction;
};

struct RiverLink {
  static constexpr int none = -1;

  std::array<int, 2> pools{};       // at the reach's `from` end, and at its `to` end
  Span sections;                    // at those two ends, and at each survey between them
  std::array<int, 2> neighbours{};  // the links beyond those ends in the same reach, or none
  double length = 0;
};

struct BankPiece {
  static constexpr int none = -1;

  double length;
  double crest;
  double ground;  // behind it, which a breach does not cut
  int breach = none;
};

// The bank between one pool and one surface cell.
struct Bank {
  static constexpr int none = -1;

  int pool;
  Cell cell;
  int levee = none;               // that stands between them
  bool is_left_of_levee = false;  // the cell is
  Span pieces{};
  int banks_of_cell = 0;
};

}  // namespace nijimi::flood
