#include "plot/region_map.hpp"

#include "plot/isolines.hpp"

namespace nijimi::plot {

namespace {

// Of a line round dots. Its long straight parts stay exactly as they are.
Trace without_steps(const Trace& line) {
  Trace smooth;
  Trace steps;
  const auto take_steps = [&] {
    std::ranges::copy(simplified(std::exchange(steps, {}), 0.9), std::back_inserter(smooth));
  };
  for (const Spot& corner : simplified(line, 0.01)) {
    const bool is_far = !steps.empty() && std::max(std::abs(corner.x - steps.back().x),
                                                   std::abs(corner.y - steps.back().y)) > 24;
    if (is_far) take_steps();
    steps.push_back(corner);
  }
  take_steps();
  return smooth;
}

}  // namespace

Shapes shapes_of(const io::Scene& scene, const Grid& grid) {
  Shapes shapes;
  for (const io::Region& region : scene.regions)
    shapes.push_back(region.shape ? shape::make_shape(*region.shape, grid) : nullptr);
  return shapes;
}

RegionMap::RegionMap(const Dots& dots, const Section& section, const Shapes& shapes,
                     std::span<const double> by_sample)
    : dots_(dots), bounds_(shapes.size()) {
  if (shapes.size() < 2) return;
  const Box& box = dots.box;
  regions_.resize(box.count());
  std::vector<int> columns(box.hi[0]);
  for (int x = 0; x < box.hi[0]; ++x) columns[x] = section.sample_at(0, dots.across(x + 0.5));
  for (int y = 0; y < box.hi[1] && !by_sample.empty(); ++y) {
    const int row = section.sample_at(1, dots.up(y + 0.5));
    for (int x = 0; x < box.hi[0]; ++x) {
      const auto region =
          static_cast<std::uint8_t>(by_sample[section.samples().position({columns[x], row, 0})]);
      if (!shapes.at(region)) regions_[box.position({x, y, 0})] = region;
    }
  }
  for (int region = 1; region < std::ssize(shapes); ++region) {
    if (!shapes[region]) continue;
    visit_cells(dots_round(shapes[region]->bounds, section), [&](const Cell& dot) {
      std::uint8_t& own = regions_[box.position(dot)];
      if (own < region && shapes[region]->contains(
                              section.point_at(dots.across(dot[0] + 0.5), dots.up(dot[1] + 0.5))))
        own = region;
    });
  }
  visit_cells(
      box, [&](const Cell& dot) { bounds_[at(dot)] = bounds_[at(dot)].joined(Box::around(dot)); });
}

Box RegionMap::dots_round(const Bounds& bounds, const Section& section) const {
  const auto& slice = section.slice();
  if (slice && (slice->at < bounds.lo[slice->axis] || slice->at > bounds.hi[slice->axis]))
    return {};
  const Box& box = dots_.box;
  const auto index = [&](int direction, double part) {
    return static_cast<int>(std::clamp(part, 0.0, 1.0) * box.hi[direction]);
  };
  const Axis& across = dots_.panel.across;
  const Axis& up = dots_.panel.up;
  Box round = box.with_range(0, index(0, across.part(bounds.lo[section.axis(0)])),
                             index(0, across.part(bounds.hi[section.axis(0)])) + 1);
  if (!section.is_line()) {
    round = round.with_range(1, index(1, 1 - up.part(bounds.hi[section.axis(1)])),
                             index(1, 1 - up.part(bounds.lo[section.axis(1)])) + 1);
  }
  return round.clipped(box);
}

std::vector<Trace> RegionMap::outlines() const {
  std::vector<Trace> outlines;
  for (int region = 1; region < std::ssize(bounds_); ++region) {
    if (bounds_[region].empty()) continue;
    const Box nodes = bounds_[region].grown({1, 1, 0}).clipped(dots_.box);
    const auto is_in = [&](int x, int y) { return at({x, y, 0}) == region ? 1.0 : 0.0; };
    for (const Trace& line : find_isolines(nodes, 0.5, is_in)) {
      Trace& outline = outlines.emplace_back();
      for (const Spot& node : without_steps(line))
        outline.push_back(dots_.spot({node.x + 0.5, node.y + 0.5}));
    }
  }
  return outlines;
}

Rect RegionMap::room_in(int region) const {
  if (bounds_.at(region).empty()) return {};
  const auto reach = [&](Cell dot, int direction, int step) {
    while (dots_.box.contains(dot) && at(dot) == region) dot[direction] += step;
    return dot[direction] + (step < 0 ? 1 : 0);
  };
  const Box& bounds = bounds_[region];
  constexpr int tries = 9;
  Rect best;
  visit_cells({{}, {tries, tries, 1}}, [&](const Cell& n) {
    Cell dot{bounds.lo[0] + bounds.extent(0) * (2 * n[0] + 1) / (2 * tries),
             bounds.lo[1] + bounds.extent(1) * (2 * n[1] + 1) / (2 * tries), 0};
    if (at(dot) != region) return;
    for (const int direction : {0, 1})
      dot[direction] = (reach(dot, direction, -1) + reach(dot, direction, 1)) / 2;
    const Spot from = dots_.spot({1.0 * reach(dot, 0, -1), 1.0 * reach(dot, 1, -1)});
    const Spot to = dots_.spot({1.0 * reach(dot, 0, 1), 1.0 * reach(dot, 1, 1)});
    const Rect room{from.x, from.y, to.x - from.x, to.y - from.y};
    if (std::min(room.width / 3, room.height) > std::min(best.width / 3, best.height)) best = room;
  });
  return best;
}

}  // namespace nijimi::plot
