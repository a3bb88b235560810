// Lays the rivers on the grid: the cells between their banks, and the cells beyond those.

#include "base/error.hpp"
#include "flood/river/river_map.hpp"

namespace nijimi::flood {

// A short piece of a reach: no longer than half a cell, and with crests that are nearly level.
struct RiverMap::Station {
  PathPoint place;
  int pool;
  double length;
  double half_width;  // between the banks
  std::array<double, 2> crests;
};

struct RiverMap::LoosePiece {
  Bank bank;
  BankPiece piece;
};

void RiverMap::lay_on_grid() {
  for (int reach = 0; reach < std::ssize(case_.reaches); ++reach) {
    for (const Station& station : stations(reach)) mark_channel(station);
  }
  std::vector<LoosePiece> pieces;
  for (int reach = 0; reach < std::ssize(case_.reaches); ++reach) {
    for (const Station& station : stations(reach)) {
      for (const int bank : {0, 1}) add_bank(station, bank, pieces);
    }
  }
  if (!links.empty() && pieces.empty() && channel.empty()) {
    throw InputError(case_.file.string() +
                     ": no reach touches the terrain; nodes take the terrain's own coordinates");
  }
  join_banks(std::move(pieces));

  std::vector<std::vector<Cell>> cells_of(pools.size());
  for (const auto& [position, pool] : channel) {
    const Cell cell = case_.grid.box().cell_at(position);
    if (case_.has_data(cell)) cells_of[pool].push_back(cell);
  }
  pool_cells = flatten(cells_of, pools, &Pool::cells);
}

std::vector<RiverMap::Station> RiverMap::stations(int reach_index) const {
  const Reach& reach = case_.reaches[reach_index];
  const Span span = reach_links[reach_index];
  const double half_link = links[span.first].length / 2;
  const auto crests_at = [&](double along) {
    const BetweenSurveys place(reach, along);
    return std::array{place.of(reach, [](const Survey& survey) { return survey.crests[0]; }),
                      place.of(reach, [](const Survey& survey) { return survey.crests[1]; })};
  };
  const auto half_width = [](const Survey& survey) {
    const double flare = survey.side_slope * (survey.crests[0] - survey.points.front().level);
    return (survey.points.back().offset - survey.points.front().offset) / 2 + flare;
  };

  std::vector<Station> list;
  for (int half = 0; half < 2 * span.count; ++half) {
    const std::vector<double> breaks =
        breaks_between(reach, half * half_link, (half + 1) * half_link);
    for (std::size_t n = 1; n < breaks.size(); ++n) {
      const double stretch = breaks[n] - breaks[n - 1];
      const auto [before, after] = std::pair{crests_at(breaks[n - 1]), crests_at(breaks[n])};
      const double drop = std::max(std::abs(after[0] - before[0]), std::abs(after[1] - before[1]));
      const Count count = std::max(
          steps_across(stretch, std::min(case_.grid.spacing(0), case_.grid.spacing(1)) / 2),
          reach.is_surveyed ? static_cast<Count>(std::min(drop / 0.1, 50.0)) : 1);
      const double length = stretch / static_cast<double>(count);
      for (Count piece = 0; piece < count; ++piece) {
        const double along = breaks[n - 1] + (static_cast<double>(piece) + 0.5) * length;
        list.push_back({reach.path.at(along), links[span.first + half / 2].pools[half % 2], length,
                        BetweenSurveys(reach, along).of(reach, half_width), crests_at(along)});
      }
    }
  }
  return list;
}

void RiverMap::mark_channel(const Station& station) {
  const Grid& grid = case_.grid;
  const Point& at = station.place.at;
  const double radius = station.half_width;
  visit_cells(
      grid.cells_between({at[0] - radius, at[1] - radius, 0}, {at[0] + radius, at[1] + radius, 0}),
      [&](const Cell& cell) {
        const Point centre = grid.centre(cell);
        if (distance_in_plan(centre, at) >= radius) return;
        const auto distance = [&](int pool) { return distance_in_plan(centre, pool_places[pool]); };
        int& pool = channel.emplace(grid.box().position(cell), station.pool).first->second;
        if (distance(station.pool) < distance(pool)) pool = station.pool;
      });
}

void RiverMap::add_bank(const Station& station, int bank, std::vector<LoosePiece>& pieces) const {
  const Grid& grid = case_.grid;
  const Point& at = station.place.at;
  const double side = bank == 0 ? 1 : -1;
  const Point outward{-side * station.place.heading[1], side * station.place.heading[0], 0};
  const double stride = std::max(grid.spacing(0), grid.spacing(1)) / 4;
  // Where another channel joins, there is no cell within reach, and so no bank.
  std::optional<Cell> found;
  for (int strides = 1; strides <= 6 && !found; ++strides) {
    const double distance = station.half_width + strides * stride;
    const Point beyond{at[0] + distance * outward[0], at[1] + distance * outward[1], 0};
    const Cell cell = grid.cells_touching(beyond).lo;
    if (!grid.holds(beyond) || !case_.has_data(cell)) return;
    const Point centre = grid.centre(cell);
    const bool is_on_this_side =
        (centre[0] - at[0]) * outward[0] + (centre[1] - at[1]) * outward[1] > 0;
    if (is_on_this_side && !pool_in(cell)) found = cell;
  }
  if (!found) return;

  const double ground = std::max(case_.ground(*found), storage(station.pool).bottom());
  LoosePiece loose{{station.pool, *found},
                   {station.length, std::max(station.crests[bank], ground), ground}};
  double breached_part = 0;
  int breach_index = BankPiece::none;
  const Line way({at, grid.centre(*found)});
  for (int levee = 0; levee < std::ssize(case_.levees); ++levee) {
    const Lines& lines = case_.levees[levee].lines;
    for (std::size_t line = 0; line < lines.size(); ++line) {
      for (const auto& [along, is_from_left] : lines[line].crossings_by(way)) {
        loose.piece.crest = std::max(loose.piece.crest, lines[line].at(along).at[2]);
        loose.bank.levee = levee;
        loose.bank.is_left_of_levee = !is_from_left;
        const double abreast = lines[line].project(at);
        for (int n = 0; n < std::ssize(case_.breaches); ++n) {
          const Breach& breach = case_.breaches[n];
          if (breach.levee != levee || breach.line != line ||
              breach.part_of(abreast, station.length) == 0)
            continue;
          breached_part = std::min(breach.part_of(abreast, station.length), 1.0);
          breach_index = n;
        }
      }
    }
  }
  if (breached_part < 1) pieces.emplace_back(loose).piece.length *= 1 - breached_part;
  loose.piece.breach = breach_index;
  if (breached_part > 0) pieces.emplace_back(loose).piece.length *= breached_part;
}

// Joins the pieces between the same pool and cell. Those whose crests are within 2 cm become one.
void RiverMap::join_banks(std::vector<LoosePiece> pieces) {
  const auto bank_key = [&](const Bank& bank) {
    return std::tuple{case_.grid.box().position(bank.cell), bank.pool, bank.levee};
  };
  std::ranges::stable_sort(pieces, {}, [&](const LoosePiece& loose) {
    return std::tuple{bank_key(loose.bank), loose.piece.breach, loose.piece.crest};
  });
  std::vector<std::vector<int>> banks_of(pools.size());
  std::map<Cell, int> per_cell;
  for (const auto& [bank, piece] : pieces) {
    if (banks.empty() || bank_key(banks.back()) != bank_key(bank)) {
      banks_of[bank.pool].push_back(static_cast<int>(banks.size()));
      banks.emplace_back(bank).pieces.first = static_cast<int>(bank_pieces.size());
      ++per_cell[bank.cell];
    } else if (BankPiece& last = bank_pieces.back();
               last.breach == piece.breach && piece.crest - last.crest < 0.02) {
      last.length += piece.length;
      last.crest = std::lerp(last.crest, piece.crest, piece.length / last.length);
      continue;
    }
    bank_pieces.push_back(piece);
    ++banks.back().pieces.count;
  }
  for (Bank& bank : banks) bank.banks_of_cell = per_cell[bank.cell];
  pool_banks = flatten(banks_of, pools, &Pool::banks);
}

}  // namespace nijimi::flood
