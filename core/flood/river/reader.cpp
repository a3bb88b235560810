#include <fmt/format.h>

#include "flood/reader.hpp"

namespace nijimi::flood {
namespace {

template <class Named>
int index_named(const Entry& entry, const std::vector<Named>& list, const std::string& kind) {
  const auto found = std::ranges::find(list, entry.text(), &Named::name);
  if (found == list.end()) entry.refuse("there is no " + kind + " called " + entry.text());
  return static_cast<int>(found - list.begin());
}

RiverNode read_node(const Entry& entry, FloodReader& reader) {
  entry.allow_only({"name", "at", "bed", "discharge", "level", "normal_slope"});
  entry.allow_one_of({"discharge", "level", "normal_slope"});
  RiverNode node{
      reader.name(entry), reader.values.point(entry["at"]), RiverNode::Kind::junction, {}};
  if (entry["discharge"]) {
    node.kind = RiverNode::Kind::discharge;
    node.value = reader.discharge(entry["discharge"]);
  } else if (entry["level"]) {
    node.kind = RiverNode::Kind::level;
    node.value = reader.values.in("m").value(entry["level"]);
    if (node.value.varies_in_space) entry["level"].refuse("may vary only in time");
  } else if (entry["normal_slope"]) {
    node.kind = RiverNode::Kind::normal_depth;
    node.value = Value(entry["normal_slope"].positive());
  }
  return node;
}

Survey prismatic_survey(const Entry& reach, double along, double bed) {
  const Entry section = reach["section"];
  section.allow_only({"width", "side_slope"});
  const double side_slope = section["side_slope"] ? section["side_slope"].not_negative() : 0;
  const double width =
      side_slope > 0 ? section["width"].not_negative() : section["width"].positive();
  const double crest = bed + (reach["bank_height"] ? reach["bank_height"].not_negative() : 0);
  return {along, {{0, bed}, {width, bed}}, side_slope, {crest, crest}};
}

// Gives the survey a point at each of the two offsets.
void set_banks(const Entry& entry, Survey& survey) {
  std::vector<Survey::Sounding>& points = survey.points;
  if (entry.list().size() != 2) entry.refuse("takes two offsets: the left bank's and the right's");
  const std::array offsets{entry.list()[0].number(), entry.list()[1].number()};
  if (offsets[0] >= offsets[1] || offsets[0] < points.front().offset ||
      offsets[1] > points.back().offset)
    entry.refuse("must be two offsets that increase, within those of the points");
  const auto first_at = [&](double offset) {
    return std::ranges::lower_bound(points, offset, {}, &Survey::Sounding::offset);
  };
  for (const double offset : offsets) {
    const auto next = first_at(offset);
    if (next->offset == offset) continue;
    const auto last = next - 1;
    points.insert(next,
                  {offset, std::lerp(last->level, next->level,
                                     (offset - last->offset) / (next->offset - last->offset))});
  }
  const auto beyond = std::ranges::upper_bound(points, offsets[1], {}, &Survey::Sounding::offset);
  survey.banks = {static_cast<std::size_t>(first_at(offsets[0]) - points.begin()),
                  static_cast<std::size_t>(beyond - 1 - points.begin())};
}

std::array<double, 3> read_roughness(const Entry& entry, bool is_surveyed) {
  const auto one = [](const Entry& value) {
    value.positive();
    return read_manning(value);
  };
  if (!entry.is_list() || !is_surveyed) return {one(entry), one(entry), one(entry)};
  const std::vector<Entry> values = entry.list();
  if (values.size() != 3)
    entry.refuse("takes one number, or three: the left overbank's, the channel's and the right's");
  return {one(values[0]), one(values[1]), one(values[2])};
}

Survey read_survey(const Entry& entry, double earliest, double length) {
  entry.allow_only({"along", "points", "banks"});
  Survey survey;
  survey.along = entry["along"].not_negative();
  if (survey.along <= earliest) entry["along"].refuse("must increase from survey to survey");
  if (survey.along > 1.01 * length)
    entry["along"].refuse("is beyond the end of the reach, which is " + brief(length) + " m long");
  for (const Entry& row : entry["points"].list()) {
    const auto pair = row.list();
    if (pair.size() != 2) row.refuse("each point is [offset, level]");
    if (!survey.points.empty() && pair[0].number() < survey.points.back().offset)
      row.refuse("offsets must not decrease");
    survey.points.push_back({pair[0].number(), pair[1].number()});
  }
  if (survey.points.size() < 2 || survey.points.front().offset == survey.points.back().offset) {
    entry["points"].refuse("the section has no width");
  }
  survey.crests = {survey.points.front().level, survey.points.back().level};
  if (entry["banks"]) set_banks(entry["banks"], survey);
  return survey;
}

Reach read_reach(const Entry& entry, const std::vector<Entry>& nodes, FloodReader& reader) {
  const FloodCase& problem = reader.problem;
  entry.allow_only({"name", "from", "to", "via", "manning", "section", "surveys", "bank_height",
                    "spacing", "initial_depth"});
  entry.allow_one_of({"section", "surveys"});
  entry.allow_one_of({"surveys", "bank_height"});
  Reach reach;
  reach.name = reader.name(entry);
  reach.from = index_named(entry["from"], problem.nodes, "node");
  reach.to = index_named(entry["to"], problem.nodes, "node");
  if (reach.from == reach.to) entry["to"].refuse("a reach joins two different nodes");
  std::vector<Point> path{problem.nodes[reach.from].at};
  for (const Entry& bend : items(entry["via"])) path.push_back(reader.values.point(bend));
  path.push_back(problem.nodes[reach.to].at);
  reach.path = Line(path);
  if (reach.path.length() == 0) entry.refuse(reach.name + " has no length");

  reach.is_surveyed = static_cast<bool>(entry["surveys"]);
  reach.manning = read_roughness(entry["manning"], reach.is_surveyed);
  reach.spacing = entry["spacing"] ? entry["spacing"].positive()
                                   : 2 * std::max(problem.grid.spacing(0), problem.grid.spacing(1));
  if (entry["initial_depth"]) reach.initial_depth = entry["initial_depth"].not_negative();
  if (entry["surveys"]) {
    for (const Entry& survey : entry["surveys"].list()) {
      reach.surveys.push_back(read_survey(
          survey, reach.surveys.empty() ? -1 : reach.surveys.back().along, reach.path.length()));
    }
    if (reach.surveys.empty()) entry["surveys"].refuse("has no survey");
  } else {
    reach.surveys = {prismatic_survey(entry, 0, nodes[reach.from]["bed"].number()),
                     prismatic_survey(entry, reach.path.length(), nodes[reach.to]["bed"].number())};
  }
  return reach;
}

}  // namespace

void read_rivers(const Entry& root, FloodReader& reader) {
  FloodCase& problem = reader.problem;
  const auto nodes = items(root["node"]);
  if (!nodes.empty() && problem.grid.dimensions != 2)
    root["node"].refuse("rivers need a 2-D terrain");
  for (const Entry& entry : nodes) problem.nodes.push_back(read_node(entry, reader));

  std::vector<int> reaches_at(nodes.size());
  double pools = 0;
  for (const Entry& entry : items(root["reach"])) {
    const Reach& reach = problem.reaches.emplace_back(read_reach(entry, nodes, reader));
    ++reaches_at[reach.from];
    ++reaches_at[reach.to];
    pools += reach.path.length() / std::min(reach.spacing, 10 * problem.grid.spacing(0));
    if (pools > FloodCase::most_pools)
      entry.refuse(fmt::format("rivers may have at most {} pools", FloodCase::most_pools));
  }
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    if (reaches_at[n] == 0) nodes[n].refuse("no reach ends at " + problem.nodes[n].name);
    if (reaches_at[n] > 1 && nodes[n]["normal_slope"])
      nodes[n]["normal_slope"].refuse("the node must end just one reach");
  }

  for (const Entry& probe : items(root["probe"])) {
    auto& reach = problem.probe_reaches.emplace_back();
    if (probe["reach"]) reach = index_named(probe["reach"], problem.reaches, "reach");
  }
}

}  // namespace nijimi::flood
