// Lays the rivers on the grid: the cells between their banks, and the cells beyond those.

#include "base/error.hpp"
#include "flood/river/river_map.hpp"

namespace nijimi::flood {

// A short piece of a reach: no longer than half a cell, and with crests that are nearly level.
struct RiverMap::Station {
  PathPoint place;
  double along;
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
  std::map<Count, double> distances;
  for (int reach = 0; reach < std::ssize(case_.reaches); ++reach) {
    for (const Station& station : stations(reach)) mark_channel(reach, station, distances);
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
  for (const auto& [position, part] : channel) {
    const Cell cell = case_.grid.box().cell_at(position);
    if (case_.has_data(cell)) cells_of[part.pool].push_back(cell);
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
        list.push_back({reach.path.at(along), along, links[span.first + half / 2].pools[half % 2],
                        length,
                        BetweenSurveys(reach, along).of(reach, std::mem_fn(&Survey::half_width)),
                        crests_at(along)});
      }
    }
  }
  return list;
}

// It shows the lowest ground within its width, so that a narrow channel is not missed.
ChannelCell RiverMap::channel_cell(int reach_index, const Station& station,
                                   double rightward) const {
  const Reach& reach = case_.reaches[reach_index];
  const BetweenSurveys place(reach, station.along);
  const auto lowest_point = [&](const Survey& survey) {
    const auto offset_at = [&](double distance) {
      return std::lerp(survey.points.front().offset, survey.points.back().offset,
                       std::clamp(0.5 + distance / (2 * station.half_width), 0.0, 1.0));
    };
    const double half_cell = case_.grid.spacing(0) / 2;
    return lowest_between(survey, offset_at(rightward - half_cell),
                          offset_at(rightward + half_cell));
  };
  const Survey& survey = reach.surveys[place.surveys[place.part < 0.5 ? 0 : 1]];
  const auto [left, right] = channel_of(survey);
  const double offset = lowest_point(survey).offset;
  return {
      station.pool,
      place.of(reach, [&](const Survey& each) { return lowest_point(each).level - each.bed(); }),

      offset < survey.points[left].offset    ? 0
      : offset > survey.points[right].offset ? 2
                                             : 1};
}

// A cell belongs to the station that is abreast of it, and outside a bend to the nearest.
void RiverMap::mark_channel(int reach, const Station& station, std::map<Count, double>& distances) {
  const Grid& grid = case_.grid;
  const Point& at = station.place.at;
  const Point& heading = station.place.heading;
  const double radius = station.half_width + station.length;
  visit_cells(
      grid.cells_between({at[0] - radius, at[1] - radius, 0}, {at[0] + radius, at[1] + radius, 0}),
      [&](const Cell& cell) {
        const Point centre = grid.centre(cell);
        const double ahead = (centre[0] - at[0]) * heading[0] + (centre[1] - at[1]) * heading[1];
        const double rightward =
            (centre[0] - at[0]) * heading[1] - (centre[1] - at[1]) * heading[0];
        const double distance = distance_in_plan(centre, at);
        const bool is_abreast = std::abs(ahead) <= 0.501 * station.length;
        if ((is_abreast ? std::abs(rightward) : distance) >= station.half_width) return;
        const auto [nearest, is_new] = distances.emplace(grid.box().position(cell), distance);
        if (!is_new && nearest->second <= distance) return;
        nearest->second = distance;
        channel.insert_or_assign(nearest->first, channel_cell(reach, station, rightward));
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
