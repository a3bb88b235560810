#include "flood/river/river_map.hpp"

#include "base/error.hpp"

namespace nijimi::flood {

BetweenSurveys::BetweenSurveys(const Reach& reach, double along) {
  const auto& all = reach.surveys;
  const auto next =
      static_cast<int>(std::ranges::upper_bound(all, along, {}, &Survey::along) - all.begin());
  surveys = {std::max(next - 1, 0), std::min(next, static_cast<int>(all.size()) - 1)};
  const double gap = all[surveys[1]].along - all[surveys[0]].along;
  part = gap > 0 ? (along - all[surveys[0]].along) / gap : 0;
}

std::vector<double> breaks_between(const Reach& reach, double from, double to) {
  std::vector<double> breaks{from};
  for (auto survey = std::ranges::upper_bound(reach.surveys, from, {}, &Survey::along);
       reach.is_surveyed && survey != reach.surveys.end() && survey->along < to; ++survey)
    breaks.push_back(survey->along);
  breaks.push_back(to);
  return breaks;
}

RiverMap::RiverMap(const FloodCase& problem) : case_(problem) {
  for (const RiverNode& node : problem.nodes) {
    pools.push_back({{}, {}, {}, {}, node.kind});
    pool_places.push_back(node.at);
  }
  std::vector<std::vector<ProfileRow>> storages(pools.size());
  for (const Reach& reach : problem.reaches) cut_into_links(reach, storages);

  std::vector<std::vector<int>> links_of(pools.size());
  for (int link = 0; link < std::ssize(links); ++link) {
    for (const int pool : links[link].pools) links_of[pool].push_back(link);
  }
  pool_links = flatten(links_of, pools, &Pool::links);
  for (std::size_t pool = 0; pool < pools.size(); ++pool)
    pools[pool].storage = keep(storages[pool]);
  lay_on_grid();
}

Span RiverMap::keep(const std::vector<ProfileRow>& profile) {
  rows.insert(rows.end(), profile.begin(), profile.end());
  return {static_cast<int>(rows.size() - profile.size()), static_cast<int>(profile.size())};
}

void RiverMap::add_shapes(const Reach& reach) {
  for (const Survey& survey : reach.surveys) {
    const std::size_t last = survey.points.size() - 1;
    const auto [left, right] = channel_of(survey);
    const auto part = [&](std::size_t from, std::size_t to) {
      return from < to ? keep(section_rows(survey, from, to)) : Span{};
    };
    shapes.push_back(
        {part(0, last), {part(0, left), part(left, right), part(right, last)}, reach.manning});
  }
}

// Pools are evenly spaced whatever the surveys, so that two close surveys do not shorten the step.
void RiverMap::cut_into_links(const Reach& reach, std::vector<std::vector<ProfileRow>>& storage) {
  const auto first_shape = static_cast<int>(shapes.size());
  add_shapes(reach);
  // With the lengths of the trapezoid rule, which is exact for what is linear between surveys.
  const auto sections_between = [&](double from, double to) {
    const std::vector<double> breaks = breaks_between(reach, from, to);
    std::vector<Section> found;
    for (std::size_t n = 0; n < breaks.size(); ++n) {
      const BetweenSurveys place(reach, breaks[n]);
      found.push_back({{first_shape + place.surveys[0], first_shape + place.surveys[1]},
                       place.part,
                       place.of(reach, std::mem_fn(&Survey::bed)),
                       (breaks[std::min(n + 1, breaks.size() - 1)] - breaks[n > 0 ? n - 1 : 0]) / 2,
                       reach.is_surveyed && reach.surveys[place.surveys[0]].along == breaks[n]});
    }
    return found;
  };

  const auto count = static_cast<int>(steps_across(reach.path.length(), reach.spacing));
  const double length = reach.path.length() / count;
  const auto first = static_cast<int>(links.size());
  reach_links.push_back({first, count});
  for (int n = 0, from = reach.from; n < count; ++n) {
    const int to = n + 1 == count ? reach.to : static_cast<int>(pools.size());
    if (to != reach.to) {
      pools.emplace_back();
      storage.emplace_back();
      pool_places.push_back(reach.path.at((n + 1) * length).at);
    }
    const std::vector<Section> own = sections_between(n * length, (n + 1) * length);
    links.push_back(
        {{from, to},
         {static_cast<int>(sections.size()), static_cast<int>(own.size())},
         {n > 0 ? first + n - 1 : RiverLink::none, n + 1 < count ? first + n + 1 : RiverLink::none},
         length});
    sections.insert(sections.end(), own.begin(), own.end());

    // A pool has a level bed, and at each depth the widths of its half of the link.
    for (const int end : {0, 1}) {
      const double bed = (end == 0 ? own.front() : own.back()).bed;
      for (const Section& section :
           sections_between((n + 0.5 * end) * length, (n + 0.5 * end + 0.5) * length)) {
        for (const int shape : {0, 1}) {
          const double share = section.length * (shape == 0 ? 1 - section.part : section.part);
          if (share > 0)
            add_to_pool(storage[end == 0 ? from : to], profile(shapes[section.shapes[shape]].whole),
                        share, bed);
        }
      }
    }
    from = to;
  }
}

std::optional<int> RiverMap::pool_in(const Cell& cell) const {
  const auto found = channel.find(case_.grid.box().position(cell));
  return found == channel.end() ? std::nullopt : std::optional(found->second.pool);
}

int RiverMap::link_at(int reach, double along) const {
  const auto [first, count] = reach_links[reach];
  return first + std::clamp(static_cast<int>(along / links[first].length), 0, count - 1);
}

int RiverMap::pool_at(int reach, double along) const {
  const int link = link_at(reach, along);
  const double part = along / links[link].length - (link - reach_links[reach].first);
  return links[link].pools[part < 0.5 ? 0 : 1];
}

double RiverMap::higher_crest(int reach, double along) const {
  const Reach& given = case_.reaches[reach];
  const BetweenSurveys place(given, along);
  return std::max(place.of(given, [](const Survey& survey) { return survey.crests[0]; }),
                  place.of(given, [](const Survey& survey) { return survey.crests[1]; }));
}

double RiverMap::along(int reach, const Probe& probe) const {
  const Line& path = case_.reaches[reach].path;
  if (const double distance = path.distance_from(probe.at);
      distance > links[reach_links[reach].first].length + 10 * case_.grid.spacing(0)) {
    throw InputError(probe.origin + ": " + probe.name + " is " + brief(distance) + " m from " +
                     case_.reaches[reach].name);
  }
  return std::clamp(path.project(probe.at), 0.0, path.length());
}

std::optional<RiverPlace> RiverMap::place_of(const Point& point) const {
  for (int index = 0; index < std::ssize(case_.reaches); ++index) {
    const Reach& reach = case_.reaches[index];
    const double along = reach.path.project(point);
    if (along < 0 || along > reach.path.length()) continue;
    if (distance_in_plan(point, reach.path.at(along).at) <
        BetweenSurveys(reach, along).of(reach, std::mem_fn(&Survey::half_width)))
      return RiverPlace{index, along};
  }
  return std::nullopt;
}

double RiverMap::bytes() const {
  const auto size_of = [](const auto& list) {
    return static_cast<double>(std::span(list).size_bytes());
  };
  return size_of(rows) + size_of(sections) + 4 * size_of(pools) + 2 * size_of(links) +
         1.5 * size_of(banks) + size_of(bank_pieces) + size_of(pool_cells);
}

}  // namespace nijimi::flood
