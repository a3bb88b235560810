#include "plot/field_picture.hpp"

#include <fmt/format.h>

#include "plot/annotations.hpp"
#include "plot/map_panel.hpp"
#include "plot/page.hpp"

namespace nijimi::plot {
namespace {

constexpr double slice_heading = 22;
constexpr double between_rows = 74;

Axis grid_axis(const Section& section, int axis) {
  const Grid& grid = section.grid();
  const bool is_height = grid.has_height && axis == grid.vertical();
  const bool is_radius = axis == 0 && grid.coordinates != Coordinates::cartesian;
  const double lowest_ground =
      is_height && grid.elevations ? std::ranges::min(*grid.elevations) : 0;
  return length_axis(is_radius ? "Radius" : grid.axis_name(axis),
                     grid.origin[axis] + std::min(lowest_ground, 0.0),
                     grid.origin[axis] + grid.size[axis],
                     *std::max_element(grid.size.begin(), grid.size.begin() + grid.dimensions));
}

// A slice through a die is mostly void, so a still picture shows only the part round its solids.
Box part_to_show(const FieldView& view, const Section& section, std::span<const double> values) {
  const Box& all = section.samples();
  if (is_gif(view.choice().file) || !view.scene().needs_cell_regions()) return all;
  Box solid;
  visit_cells(all, [&](const Cell& sample) {
    if (!std::isnan(values[all.position(sample)])) solid = solid.joined(Box::around(sample));
  });
  const auto area_of = [&](const Box& box) {
    return (section.edge(0, box.hi[0]) - section.edge(0, box.lo[0])) *
           (section.edge(1, box.hi[1]) - section.edge(1, box.lo[1]));
  };
  return !solid.empty() && area_of(solid) < area_of(all) / 4 ? solid : all;
}

// It keeps its proportions, unless that would make it too thin to read.
Panel fitted_panel(const Section& section, const Box& shown, const Spot& corner, double most_width,
                   double most_height) {
  Panel panel{{corner.x, corner.y},
              grid_axis(section, section.axis(0)),
              grid_axis(section, section.axis(1))};
  for (int direction = 0; direction < 2 && shown != section.samples(); ++direction) {
    Axis& axis = direction == 0 ? panel.across : panel.up;
    const double from = section.edge(direction, shown.lo[direction]);
    const double to = section.edge(direction, shown.hi[direction]);
    axis.low = std::max(axis.low, from - (to - from) / 12);
    axis.high = std::min(axis.high, to + (to - from) / 12);
  }
  const double width = panel.across.high - panel.across.low;
  const double height = panel.up.high - panel.up.low;
  const double scale = std::min(most_width / width, most_height / height);
  const bool is_sky = section.is_aloft() && section.axis(1) == section.grid().vertical();
  panel.area.width = std::round(std::max(width * scale, 160.0));
  panel.area.height =
      std::round(std::max(height * scale, std::min(is_sky ? 320.0 : 160.0, most_height)));
  return panel;
}

// The first at the left, and any others above one another beside it.
std::vector<Panel> arrange(const std::vector<Section>& sections, const Box& shown_of_first) {
  if (sections.size() == 1) return {fitted_panel(sections[0], shown_of_first, {}, 640, 560)};
  std::vector panels{fitted_panel(sections[0], shown_of_first, {}, 440, 440)};
  const bool is_map = panels[0].up.low > 1e5;
  Spot corner{panels[0].area.right() + (is_map ? 100 : 84), 0};
  for (const Section& section : std::span(sections).subspan(1)) {
    panels.push_back(fitted_panel(section, section.samples(), corner, 440,
                                  sections.size() == 2 ? 440 : (440 - between_rows) / 2));
    corner.y = panels.back().area.bottom() + between_rows;
  }
  return panels;
}

std::string heading_note(const FieldView& view, const Snapshot& snapshot, double thinnest) {
  ValueRange range;
  range.add(snapshot.values);
  if (range.all.min > range.all.max) return "No values";
  const std::string& units = view.field().units;
  return fmt::format("Cells {}{}{}", range_in_words(range.all, units),
                     view.follows_extreme() ? ", in slices through the extreme value" : "",
                     range.all.min < thinnest ? "; clear below " + with_unit(thinnest, units) : "");
}

std::string slice_in_words(const Section& section, const Slice& slice) {
  if (section.is_lowest_level()) return "The lowest level";
  return fmt::format("{} = {}", axis_names[slice.axis],
                     length_in_words(slice.at, grid_axis(section, slice.axis)));
}

// A line from one material's last cell to the next one's first would cut the corner between them.
void draw_profile(Pen& pen, const Panel& panel, const Section& section, const RegionMap& regions,
                  const std::vector<double>& values) {
  std::vector<double> places(values.size());
  for (int n = 0; n < std::ssize(places); ++n) places[n] = section.middle(0, n);
  const auto region_of = [&](std::size_t n) {
    const int x = static_cast<int>(panel.spot(places[n], panel.up.low).x);
    return regions.at({std::min(x, static_cast<int>(panel.area.width) - 1), 0, 0});
  };
  for (std::size_t first = 0, end = 1; end <= places.size(); ++end) {
    if (end < places.size() && region_of(end) == region_of(first)) continue;
    panel.draw_curve(pen, std::span(places).subspan(first, end - first),
                     std::span(values).subspan(first, end - first), {line_colours[0], 2});
    first = end;
  }
}

class FieldPainter {
 public:
  FieldPainter(const FieldView& view, const ValueRange& range, const std::vector<double>& relief)
      : view_(view),
        range_(range),
        relief_(relief),
        scale_(view.field(), view.choice(), range),
        shapes_(shapes_of(view.scene(), view.layout().grid)) {}

  io::Style style() const { return scale_.style(); }

  Figure figure_of(const Snapshot& snapshot, const std::string& title) {
    const std::vector<Section> sections = view_.sections(snapshot);
    if (snapshot.extreme != last_extreme_) region_maps_.clear();
    last_extreme_ = snapshot.extreme;
    const Figure body =
        sections[0].is_line() ? profile(sections[0], snapshot) : maps(sections, snapshot);
    return [body, title, top = sections[0].slice() ? -slice_heading : 0,
            note = heading_note(view_, snapshot,
                                sections[0].is_line() ? -INFINITY : scale_.thinnest())](Pen& pen) {
      draw_heading(pen, {0, top}, title, note);
      body(pen);
    };
  }

 private:
  Figure maps(const std::vector<Section>& sections, const Snapshot& snapshot) {
    const std::vector<Panel> panels =
        arrange(sections, part_to_show(view_, sections[0], snapshot.values));
    auto painted = std::make_shared<std::vector<MapPanel>>();
    std::vector<Slice> slices;
    Rect bar{0, 0, 16, 0};
    Count first = 0;
    for (std::size_t n = 0; n < sections.size(); ++n) {
      const Count count = sections[n].samples().count();
      const Dots dots(panels[n], density_of(view_.choice().file));
      const auto regions = std::span(snapshot.regions);
      if (region_maps_.size() == n) {
        region_maps_.push_back(std::make_shared<RegionMap>(
            dots, sections[n], shapes_, regions.empty() ? regions : regions.subspan(first, count)));
      }
      painted->emplace_back(view_, sections[n], dots, region_maps_[n], scale_,
                            std::span(snapshot.values).subspan(first, count), relief_);
      first += count;
      if (const auto& slice = sections[n].slice()) slices.push_back(*slice);
      bar.left = std::max(bar.left, panels[n].area.right() + 26);
      bar.height = std::max(bar.height, panels[n].area.bottom());
    }
    return [this, painted, slices, bar](Pen& pen) {
      for (const MapPanel& map : *painted) {
        map.draw(pen, slices);
        const auto& slice = map.section().slice();
        if (!slice) continue;
        pen.write(slice_in_words(map.section(), *slice),
                  {map.panel().area.left, map.panel().area.top - 3}, {.anchor = {0, 1}});
      }
      scale_.draw_bar(pen, bar);
      if (view_.choice().has_outlines)
        draw_landmark_key(pen, {0, bar.bottom() + 60}, view_.scene().landmarks);
    };
  }

  // Of a field along a line.
  Figure profile(const Section& section, const Snapshot& snapshot) const {
    const Choice& choice = view_.choice();
    const Panel panel{{0, 0, 640, 380},
                      grid_axis(section, 0),
                      padded_axis(range_, choice, name_of(view_.field()), view_.field().units)};
    const auto regions =
        std::make_shared<RegionMap>(Dots(panel, 1), section, shapes_, snapshot.regions);
    return [this, section, panel, regions, values = snapshot.values](Pen& pen) {
      Labeller labeller(pen, panel.area);
      const io::Scene& scene = view_.scene();
      const bool has_outlines = view_.choice().has_outlines;
      for (int x = 0; x < panel.area.width && has_outlines && !scene.regions.empty(); ++x) {
        const double column = x;
        if (scene.regions[regions->at({x, 0, 0})].fill == io::Region::Fill::surroundings)
          pen.fill(Rect{column, 0, 1, panel.area.height}.outline(), Colour::grey(0.92));
      }
      panel.draw_grid(pen);
      for (const Trace& line : has_outlines ? regions->outlines() : std::vector<Trace>{})
        pen.stroke(line, {soft_ink, 0.9});
      draw_profile(pen, panel, section, *regions, values);
      panel.draw_axes(pen);
      if (!has_outlines) return;
      for (const io::Landmark& mark : scene.landmarks) {
        const Spot foot = panel.spot(mark.path[0][0], panel.up.low);
        pen.stroke({foot, {foot.x, panel.area.top}}, {soft_ink, 0.9, {4, 4}});
        labeller.write_beside(mark.name, {foot.x, foot.y - 6});
      }
      for (int region = 0; region < std::ssize(scene.regions) && scene.regions.size() > 1;
           ++region) {
        Rect room = regions->room_in(region);
        room.height = std::min(room.height, room.width > 90 ? 30.0 : 130.0);
        labeller.write_within(scene.regions[region].name, room, false);
      }
    };
  }

  const FieldView& view_;
  ValueRange range_;
  const std::vector<double>& relief_;
  ColourScale scale_;
  Shapes shapes_;
  std::vector<double> last_extreme_;
  std::vector<std::shared_ptr<const RegionMap>> region_maps_;  // of the slices through that
};

std::string title_at(const FieldView& view, double time, double end) {
  const io::ResultField& field = view.field();
  std::string what = view.choice().title.value_or(capitalised(name_of(field)));
  if (!field.has_frames || (view.choice().title && !is_gif(view.choice().file))) return what;
  return what + (end == 0 ? " in the steady state"
                          : " at " + time_in_words(time, end, view.layout().start));
}

}  // namespace

void write_field_picture(const FieldView& view, std::span<const double> times, double end,
                         const std::vector<double>& relief,
                         const std::function<Snapshot(Count)>& snapshot_of) {
  ValueRange range;
  Snapshot last;
  for (Count frame = 0; frame < std::ssize(times); ++frame) {
    last = snapshot_of(frame);
    range.add(last.values);
  }
  FieldPainter painter(view, range, relief);
  write_page(view.choice().file, painter.style(), std::ssize(times), [&](Count frame) {
    return painter.figure_of(frame + 1 == std::ssize(times) ? last : snapshot_of(frame),
                             title_at(view, times[frame], end));
  });
}

}  // namespace nijimi::plot
