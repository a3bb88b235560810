#include <fmt/format.h>

#include "flood/reader.hpp"

namespace nijimi::flood {
namespace {

Lines whole_lines(const Lines& pieces, const FloodReader& reader) {
  return joined(pieces, reader.problem.grid.spacing(0) / 2);
}

std::vector<RatingRow> read_rating(const Entry& entry) {
  std::vector<RatingRow> rating;
  for (const Entry& row : entry.list()) {
    const auto pair = row.list();
    if (pair.size() != 2) row.refuse("each row is [level, discharge]");
    const RatingRow next{pair[0].number(), pair[1].not_negative()};
    if (!rating.empty() &&
        (next.level <= rating.back().level || next.discharge < rating.back().discharge))
      row.refuse("levels must increase, and discharges must not decrease");
    rating.push_back(next);
  }
  if (rating.size() < 2) entry.refuse("needs two rows or more");
  return rating;
}

// "open", "wall", or a table with one law. An [[edge]] that gives none is open.
void read_law(const Entry& entry, FloodReader& reader, std::vector<std::string> other_keys,
              Edge& edge) {
  edge.origin = entry.origin();
  const auto read_word = [&](const Entry& word) {
    edge.kind = word.choice({"open", "wall"}) == "open" ? Edge::Kind::open : Edge::Kind::wall;
  };
  if (!entry.is_table()) return read_word(entry);
  const bool is_line = !other_keys.empty();
  std::vector<std::string> laws{"level", "discharge", "slope", "rating"};
  if (is_line) laws.emplace_back("kind");
  other_keys.insert(other_keys.end(), laws.begin(), laws.end());
  entry.allow_only(other_keys);
  entry.allow_one_of(laws);
  if (is_line) edge.kind = Edge::Kind::open;
  if (entry["kind"]) read_word(entry["kind"]);
  if (entry["level"]) {
    edge.kind = Edge::Kind::level;
    edge.value = reader.values.of("level").heights().value(
        entry["level"], edge.side == no_side ? std::nullopt : std::optional(edge.side));
  } else if (entry["discharge"]) {
    edge.kind = Edge::Kind::discharge;
    edge.value = reader.discharge(entry["discharge"]);
  } else if (entry["slope"]) {
    edge.kind = Edge::Kind::slope;
    edge.value = Value(entry["slope"].positive());
  } else if (entry["rating"]) {
    edge.kind = Edge::Kind::rating;
    edge.rating = read_rating(entry["rating"]);
  }
}

void read_edges(const Entry& root, FloodReader& reader) {
  std::vector<Edge>& edges = reader.problem.edges;
  const Entry boundary = root["boundary"];
  const int sides = 2 * reader.problem.grid.dimensions;
  std::vector<std::string> keys(side_names.begin(), side_names.begin() + sides);
  keys.emplace_back("rim");
  boundary.allow_only(keys);
  if (boundary["rim"]) read_law(boundary["rim"], reader, {}, edges[0]);
  for (int side = 0; side < sides; ++side) {
    if (const Entry entry = boundary[keys[side]])
      read_law(entry, reader, {}, edges.emplace_back(Edge{.side = side}));
  }
  for (const Entry& entry : items(root["edge"])) {
    Edge& edge = edges.emplace_back();
    read_law(entry, reader, {"name", "line"}, edge);
    edge.lines = whole_lines(reader.lines(entry["line"]), reader);
    if (entry["name"]) edge.name = reader.name(entry);
  }
}

// One level, one for each point, or else what a file has given them.
void set_crest(const Entry& crest, Lines& lines) {
  std::size_t points = 0;
  for (const Line& line : lines) points += line.points().size();
  const std::vector<Entry> levels = crest.is_list() ? crest.list() : std::vector<Entry>{};
  if (crest.is_list() && levels.size() != points)
    crest.refuse(fmt::format("has {} levels, but the line has {} points", levels.size(), points));
  auto level = levels.begin();
  for (Line& line : lines) {
    std::vector<Point> raised = line.points();
    for (Point& point : raised) {
      if (crest.is_list())
        point[2] = level++->number();
      else if (!crest.is_table() && (crest || std::isnan(point[2])))
        point[2] = crest.number();
    }
    line = Line(raised);
  }
}

Breach read_breach(const Entry& entry, const FloodReader& reader) {
  entry.allow_only({"at", "width", "bottom", "start", "level", "duration"});
  entry.allow_one_of({"start", "level"});
  const FloodCase& problem = reader.problem;
  const Lines& lines = problem.levees.back().lines;
  const Point at = reader.values.point_in_grid(entry["at"], "the breach");
  const auto nearest =
      std::ranges::min_element(lines, {}, [&](const Line& line) { return line.distance_from(at); });
  Breach breach{entry.origin(),
                static_cast<int>(problem.levees.size()) - 1,
                static_cast<std::size_t>(nearest - lines.begin()),
                std::clamp(nearest->project(at), 0.0, nearest->length()),
                entry["width"].positive(),
                entry["bottom"].number(),
                entry["duration"] ? entry["duration"].not_negative() : 0};
  if (nearest->distance_from(at) > std::max(breach.width, 2 * problem.grid.spacing(0)))
    entry["at"].refuse("is " + brief(nearest->distance_from(at)) + " m from the levee");
  if (const double crest = nearest->at(breach.along).at[2]; breach.bottom >= crest)
    entry["bottom"].refuse("must be below the crest, which is at " + brief(crest) + " m there");
  if (entry["level"])
    breach.level = entry["level"].number();
  else if (entry["start"])
    breach.start = entry["start"].number();
  else
    entry.refuse("needs a start, in seconds, or the level of the water that starts it");
  return breach;
}

void read_levee(const Entry& entry, FloodReader& reader) {
  entry.allow_only({"name", "line", "crest", "breach"});
  NamedLines levee{reader.name(entry), entry.origin(), reader.lines(entry["line"], entry["crest"])};
  set_crest(entry["crest"], levee.lines);
  levee.lines = whole_lines(levee.lines, reader);
  reader.problem.levees.push_back(std::move(levee));
  const Entry breaches = entry["breach"];
  for (const Entry& breach : breaches.is_table() ? std::vector{breaches} : items(breaches))
    reader.problem.breaches.push_back(read_breach(breach, reader));
}

Culvert read_culvert(const Entry& entry, FloodReader& reader) {
  entry.allow_only({"name", "from", "to", "diameter", "width", "height", "invert", "manning"});
  entry.allow_one_of({"diameter", "width"});
  entry.allow_one_of({"diameter", "height"});
  Culvert culvert{reader.name(entry), entry.origin()};
  culvert.ends = {reader.values.point_in_grid(entry["from"], culvert.name),
                  reader.values.point_in_grid(entry["to"], culvert.name)};
  if (culvert.ends[0] == culvert.ends[1]) entry["to"].refuse(culvert.name + " has no length");
  culvert.is_round = !entry["width"] && !entry["height"];
  const auto size = [&](const char* key) {
    const Entry given = entry[culvert.is_round ? "diameter" : key];
    if (given.positive() > 50) given.refuse("is over 50; give it in metres");
    return given.positive();
  };
  culvert.width = size("width");
  culvert.height = size("height");
  culvert.manning = read_manning(entry["manning"]);
  if (const Entry invert = entry["invert"]) {
    if (invert.list().size() != 2) invert.refuse("takes two levels: at from, and at to");
    culvert.inverts = {invert.list()[0].number(), invert.list()[1].number()};
  }
  return culvert;
}

}  // namespace

void read_structures(const Entry& root, FloodReader& reader) {
  read_edges(root, reader);
  for (const Entry& entry : items(root["levee"])) read_levee(entry, reader);
  for (const Entry& entry : items(root["culvert"]))
    reader.problem.culverts.push_back(read_culvert(entry, reader));
  for (const Entry& entry : items(root["transect"])) {
    entry.allow_only({"name", "line"});
    reader.problem.transects.push_back(
        {reader.name(entry), entry.origin(), whole_lines(reader.lines(entry["line"]), reader)});
  }
}

}  // namespace nijimi::flood
