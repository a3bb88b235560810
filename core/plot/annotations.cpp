#include "plot/annotations.hpp"

#include <numbers>
#include <set>

#include "plot/isolines.hpp"

namespace nijimi::plot {
namespace {

using Kind = io::Landmark::Kind;

constexpr double name_size = 11.5;

struct Symbol {
  const char* name;
  Stroke stroke;
};

Symbol symbol_of(Kind kind) {
  const auto symbol = [](const char* name, const Colour& colour, double width,
                         std::vector<double> dashes = {}) {
    return Symbol{name, {colour, width, std::move(dashes), white.faded(0.85)}};
  };
  switch (kind) {
    case Kind::inflow:
      return symbol("Inflow", line_colours[2], 2.4);
    case Kind::levee:
      return symbol("Levee", line_colours[1], 2.4);
    case Kind::breach:
      return symbol("Breach", ink, 4.4);
    case Kind::culvert:
      return symbol("Culvert", line_colours[4], 3.4);
    case Kind::transect:
      return symbol("Transect", ink, 1.3, {5, 3});
    case Kind::river:
      return symbol("River", line_colours[0], 0.9, {2, 3});
    case Kind::probe:
      break;
  }
  return symbol("Probe", white, 1);
}

// Within a cell of it, or too near to tell.
bool lies_in(const Section& section, const Point& point) {
  const auto& slice = section.slice();
  if (!slice) return true;
  const Grid& grid = section.grid();
  const double width = grid.width(slice->axis, grid.cells_touching(point).lo[slice->axis]);
  return std::abs(point[slice->axis] - slice->at) <=
         std::max(0.51 * width, grid.size[slice->axis] / 200);
}

}  // namespace

bool Labeller::write(const std::string& text, const Spot& spot, const Lettering& how) {
  const Rect place = pen_.place_of(text, spot, how);
  if (!area_.holds(place.at(0, 0)) || !area_.holds(place.at(1, 1)) ||
      std::ranges::any_of(taken_, [&](const Rect& other) { return other.overlaps(place); }))
    return false;
  taken_.push_back(pen_.write(text, spot, how));
  return true;
}

void Labeller::write_beside(const std::string& text, const Spot& spot) {
  for (const Spot& way : {Spot{1, -1}, {-1, -1}, {1, 1}, {-1, 1}}) {
    if (write(text, {spot.x + 6 * way.x, spot.y + 2 * way.y},
              {.size = name_size,
               .anchor = {(1 - way.x) / 2, (1 - way.y) / 2},
               .halo = white.faded(0.9)}))
      return;
  }
}

void Labeller::write_within(const std::string& text, const Rect& room, bool is_on_dark) {
  Lettering how{name_size, {0.5, 0.5}, is_on_dark ? white : ink};
  const Rect size = pen_.place_of(text, {}, how);
  how.is_upright = size.width + 2 > room.width;
  if (how.is_upright ? size.width + 2 > room.height || 0.8 * size.height > room.width
                     : 0.8 * size.height > room.height)
    return;
  for (const double down : {0.5, 0.25, 0.75}) {
    if ((down == 0.5 || room.height > 2 * size.width) && write(text, room.at(0.5, down), how))
      return;
  }
}

void draw_dot(Pen& pen, const Spot& spot, const Colour& colour) {
  constexpr double radius = 3.5;
  Trace rim;
  for (int n = 0; n <= 24; ++n) {
    const double angle = std::numbers::pi * (n % 24) / 12;
    rim.push_back({spot.x + radius * std::cos(angle), spot.y + radius * std::sin(angle)});
  }
  pen.fill(rim, colour);
  pen.stroke(rim, {ink, 1.2});
}

void draw_landmarks(Pen& pen, Labeller& labeller, const Panel& panel, const Section& section,
                    const std::vector<io::Landmark>& landmarks) {
  std::vector<std::pair<std::string, Spot>> names;
  std::set<std::string> named;  // a levee may be in many pieces
  for (const io::Landmark& mark : landmarks) {
    if (mark.path.empty() || !lies_in(section, mark.path[0])) continue;
    Trace trace;
    for (const Point& point : mark.path)
      trace.push_back(panel.spot(point[section.axis(0)], point[section.axis(1)]));
    const Stroke stroke = symbol_of(mark.kind).stroke;
    const Spot middle = spot_along(trace, 0.5);
    if (length_of(trace) >= 3) {
      pen.clipped(panel.area, [&] { pen.stroke(trace, stroke); });
    } else if (panel.area.grown(1).holds(middle)) {
      draw_dot(pen, middle, stroke.colour);
      labeller.keep_clear(Rect{middle.x, middle.y}.grown(4));
    }
    if (!mark.name.empty() && named.insert(mark.name).second) names.emplace_back(mark.name, middle);
  }
  for (const auto& [name, spot] : names) labeller.write_beside(name, spot);
}

void draw_landmark_key(Pen& pen, Spot spot, const std::vector<io::Landmark>& landmarks) {
  std::set<Kind> kinds;
  for (const io::Landmark& mark : landmarks) kinds.insert(mark.kind);
  kinds.erase(Kind::probe);
  for (const Kind kind : kinds) {
    const Symbol symbol = symbol_of(kind);
    pen.stroke({spot, {spot.x + 22, spot.y}}, symbol.stroke);
    spot.x = pen.write(symbol.name, {spot.x + 28, spot.y}, {12}).right() + 22;
  }
}

}  // namespace nijimi::plot
