#pragma once

// The rivers of a case cut into pools and links, and laid on the grid. Every rank has all of it.

#include <map>
#include <vector>

#include "flood/river/network.hpp"

namespace nijimi::flood {

// A cell between a river's banks.
struct ChannelCell {
  int pool;
  double lift;  // of its ground, above the deepest point of the section
  int part;     // of the section: an overbank or the channel
};

struct RiverPlace {
  int reach;
  double along;
};

class RiverMap {
 public:
  explicit RiverMap(const FloodCase& problem);

  Profile profile(const Span& span) const { return {&rows[span.first], span.count}; }
  Profile storage(int pool) const { return profile(pools[pool].storage); }

  // The pool that a cell between the banks belongs to.
  std::optional<int> pool_in(const Cell& cell) const;

  // Of a point between the banks, however narrow the river is.
  std::optional<RiverPlace> place_of(const Point& point) const;

  int link_at(int reach, double along) const;
  int pool_at(int reach, double along) const;
  double higher_crest(int reach, double along) const;

  // How far along a reach a probe stands. Refuses one far away.
  double along(int reach, const Probe& probe) const;

  // What the device needs for them.
  double bytes() const;

  std::vector<ProfileRow> rows;
  std::vector<Shape> shapes;
  std::vector<Section> sections;
  std::vector<Pool> pools;
  std::vector<Point> pool_places;
  std::vector<RiverLink> links;
  std::vector<Span> reach_links;
  std::vector<Bank> banks;  // in the order of their cells
  std::vector<BankPiece> bank_pieces;
  std::vector<int> pool_links, pool_banks;
  std::vector<Cell> pool_cells;
  std::map<Count, ChannelCell> channel;  // by position in the grid

 private:
  struct Station;
  struct LoosePiece;

  // In river_map.cpp: along the reaches.
  Span keep(const std::vector<ProfileRow>& profile);
  void add_shapes(const Reach& reach);
  void cut_into_links(const Reach& reach, std::vector<std::vector<ProfileRow>>& storage);

  // In river_banks.cpp: on the grid.
  void lay_on_grid();
  std::vector<Station> stations(int reach) const;
  ChannelCell channel_cell(int reach, const Station& station, double rightward) const;
  void mark_channel(int reach, const Station& station, std::map<Count, double>& distances);
  void add_bank(const Station& station, int bank, std::vector<LoosePiece>& pieces) const;
  void join_banks(std::vector<LoosePiece> pieces);

  const FloodCase& case_;
};

// A place between two surveys of a reach.
struct BetweenSurveys {
  std::array<int, 2> surveys;
  double part;

  BetweenSurveys(const Reach& reach, double along);

  template <class Measure>
  double of(const Reach& reach, const Measure& measure) const {
    return std::lerp(measure(reach.surveys[surveys[0]]), measure(reach.surveys[surveys[1]]), part);
  }
};

// The ends of a stretch of a reach, and its surveys between them.
std::vector<double> breaks_between(const Reach& reach, double from, double to);

// Lists the members of each pool one after the other, and gives each its span of the list.
template <class Member>
std::vector<Member> flatten(const std::vector<std::vector<Member>>& members,
                            std::vector<Pool>& pools, Span Pool::*span) {
  std::vector<Member> list;
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    pools[pool].*span = {static_cast<int>(list.size()), static_cast<int>(members[pool].size())};
    list.insert(list.end(), members[pool].begin(), members[pool].end());
  }
  return list;
}

}  // namespace nijimi::flood
