#include "plot/isolines.hpp"

#include <map>
#include <set>

namespace nijimi::plot {
namespace {

// From one edge of a square to another, with the higher values always on the same side. An edge is
// twice the position of its first node, and one more if it runs along y.
struct Segment {
  Count next_edge;
  Spot from, to;
};
using Segments = std::map<Count, Segment>;

// Its corners go round it, and `above` is their values less the level.
void cut_square(const Box& nodes, int i, int j, const std::array<double, 4>& above,
                Segments& segments) {
  const std::array<Cell, 4> corners{{{i, j, 0}, {i + 1, j, 0}, {i + 1, j + 1, 0}, {i, j + 1, 0}}};
  const auto edge = [&](int side) {
    return 2 * nodes.position(corners[side == 1 ? 1 : side == 2 ? 3 : 0]) + side % 2;
  };
  const auto crossing = [&](int side) {
    const int next = (side + 1) % 4;
    const double part = above[side] / (above[side] - above[next]);
    return Spot{std::lerp<double>(corners[side][0], corners[next][0], part),
                std::lerp<double>(corners[side][1], corners[next][1], part)};
  };
  const auto is_high = [&](int corner) { return above[corner % 4] >= 0; };
  // At a saddle, the middle says which corners are joined.
  const int turn = above[0] + above[1] + above[2] + above[3] >= 0 ? 1 : 3;
  for (int side = 0; side < 4; ++side) {
    if (!is_high(side) || is_high(side + 1)) continue;
    int exit = side;
    while (is_high(exit) || !is_high(exit + 1)) exit = (exit + turn) % 4;
    segments[edge(side)] = {edge(exit), crossing(side), crossing(exit)};
  }
}

Trace take_line_from(Count edge, Segments& segments) {
  Trace trace{segments.at(edge).from};
  for (auto found = segments.find(edge); found != segments.end(); found = segments.find(edge)) {
    trace.push_back(found->second.to);
    edge = found->second.next_edge;
    segments.erase(found);
  }
  return trace;
}

double distance_from_chord(const Spot& spot, const Spot& from, const Spot& to) {
  const double x = to.x - from.x;
  const double y = to.y - from.y;
  const double along = std::clamp(
      ((spot.x - from.x) * x + (spot.y - from.y) * y) / (x * x + y * y + 1e-30), 0.0, 1.0);
  return std::hypot(spot.x - from.x - along * x, spot.y - from.y - along * y);
}

}  // namespace

std::vector<Trace> find_isolines(const Box& nodes, double level,
                                 const std::function<double(int, int)>& value_at) {
  Segments segments;
  std::vector<double> last_row;
  for (int j = nodes.lo[1]; j < nodes.hi[1]; ++j) {
    std::vector<double> row(nodes.extent(0));
    for (int n = 0; n < nodes.extent(0); ++n) row[n] = value_at(nodes.lo[0] + n, j) - level;
    for (int n = 0; n + 1 < std::ssize(last_row); ++n) {
      const std::array above{last_row[n], last_row[n + 1], row[n + 1], row[n]};
      const auto high = std::ranges::count_if(above, [](double value) { return value >= 0; });
      if (high % 4 != 0 && !std::isnan(above[0] + above[1] + above[2] + above[3]))
        cut_square(nodes, nodes.lo[0] + n, j - 1, above, segments);
    }
    last_row = std::move(row);
  }

  // Lines that have ends come first, and leave only loops.
  std::set<Count> starts;
  for (const auto& entry : segments) starts.insert(entry.first);
  for (const auto& entry : segments) starts.erase(entry.second.next_edge);
  std::vector<Trace> traces;
  traces.reserve(starts.size());
  for (const Count edge : starts) traces.push_back(take_line_from(edge, segments));
  while (!segments.empty()) traces.push_back(take_line_from(segments.begin()->first, segments));
  return traces;
}

Trace simplified(const Trace& trace, double tolerance) {
  if (trace.size() < 3) return trace;
  Trace kept{trace.front()};
  std::size_t first = 0;
  for (std::vector ends{trace.size() - 1}; !ends.empty();) {
    std::pair<double, std::size_t> farthest{tolerance, 0};
    for (std::size_t n = first + 1; n < ends.back(); ++n)
      farthest =
          std::max(farthest, {distance_from_chord(trace[n], trace[first], trace[ends.back()]), n});
    if (farthest.second > 0) {
      ends.push_back(farthest.second);
      continue;
    }
    first = ends.back();
    ends.pop_back();
    kept.push_back(trace[first]);
  }
  return kept;
}

double length_of(const Trace& trace) {
  double length = 0;
  for (std::size_t n = 1; n < trace.size(); ++n)
    length += std::hypot(trace[n].x - trace[n - 1].x, trace[n].y - trace[n - 1].y);
  return length;
}

Spot spot_along(const Trace& trace, double part) {
  double left = part * length_of(trace);
  for (std::size_t n = 1; n < trace.size(); ++n) {
    const auto [from, to] = std::pair{trace[n - 1], trace[n]};
    const double length = length_of({from, to});
    if (length > left)
      return {std::lerp(from.x, to.x, left / length), std::lerp(from.y, to.y, left / length)};
    left -= length;
  }
  return trace.back();
}

}  // namespace nijimi::plot
