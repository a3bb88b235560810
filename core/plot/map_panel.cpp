#include "plot/map_panel.hpp"

#include "plot/annotations.hpp"
#include "plot/isolines.hpp"

namespace nijimi::plot {
namespace {

constexpr Colour earth = Colour::grey(0.4);
constexpr Colour surroundings = Colour::grey(0.86);

double total_length(const std::vector<Trace>& lines) {
  double length = 0;
  for (const Trace& line : lines) length += length_of(line);
  return length;
}

// Lines so close together, as in noise or a porous scan, would only hide the colours.
bool would_clutter(double length, const Rect& area) {
  return length > area.width * area.height / 12;
}

// Lit from the north-west. Slopes are measured against the mean one, so that plains show too.
std::vector<std::uint32_t> shaded(const Box& samples, std::span<const double> heights) {
  std::vector<double> facing(heights.size());
  double mean = 1e-300;
  visit_cells(heights.empty() ? Box{} : samples, [&](const Cell& cell) {
    const auto at = [&](int east) {
      return heights[samples.position({std::clamp(cell[0] + east, 0, samples.hi[0] - 1),
                                       std::clamp(cell[1] - east, 0, samples.hi[1] - 1), 0})];
    };
    const double rise = at(1) - at(-1);
    facing[samples.position(cell)] = std::isnan(rise) ? 0 : rise;
    mean += std::abs(facing[samples.position(cell)]) / static_cast<double>(heights.size());
  });
  std::vector<std::uint32_t> colours(heights.size());
  for (std::size_t n = 0; n < colours.size(); ++n)
    colours[n] =
        Colour::grey(std::isnan(heights[n]) ? 1 : 0.76 + 0.2 * std::tanh(facing[n] / mean / 3))
            .packed();
  return colours;
}

// The sample under the middle of a dot, and any thinner ones whose middles are in it.
std::array<int, 2> samples_in(const Section& section, int direction, double from, double to) {
  int first = section.sample_at(direction, (from + to) / 2);
  int end = first + 1;
  while (first > 0 && section.middle(direction, first - 1) >= from) --first;
  while (end < section.samples().hi[direction] && section.middle(direction, end) < to) ++end;
  return {first, end};
}

// Contours' nodes are the samples' middles, with one more at each end to reach the sides.
double place_of_node(const Section& section, int direction, double node) {
  const int count = section.samples().hi[direction];
  const auto at = [&](int n) {
    return n < 1 || n > count ? section.edge(direction, n < 1 ? 0 : count)
                              : section.middle(direction, n - 1);
  };
  const auto whole = static_cast<int>(node);
  return std::lerp(at(whole), at(whole + 1), node - whole);
}

}  // namespace

MapPanel::MapPanel(const FieldView& view, const Section& section, const Dots& dots,
                   std::shared_ptr<const RegionMap> regions, const ColourScale& scale,
                   std::span<const double> values, std::span<const double> relief)
    : view_(&view), section_(section), dots_(dots), regions_(std::move(regions)) {
  paint(scale, values, relief);
  trace_contours(scale, values);
  if (view.choice().has_outlines) outlines_ = regions_->outlines();
  if (would_clutter(total_length(outlines_), dots.panel.area)) outlines_.clear();
}

double MapPanel::ground_at(double across) const {
  const int own = section_.sample_at(0, across);
  const double middle = section_.middle(0, own);
  const int other = std::clamp(own + (across < middle ? -1 : 1), 0, section_.samples().hi[0] - 1);
  return std::lerp(section_.ground_under(own), section_.ground_under(other),
                   other == own ? 0 : (across - middle) / (section_.middle(0, other) - middle));
}

Trace MapPanel::ground_line() const {
  Trace line{panel().area.at(1, 1), panel().area.at(0, 1)};
  for (int node = 0; node < section_.samples().hi[0] + 2; ++node) {
    const double across = place_of_node(section_, 0, node);
    line.push_back(panel().spot(across, ground_at(across)));
  }
  return line;
}

void MapPanel::paint(const ColourScale& scale, std::span<const double> values,
                     std::span<const double> relief) {
  const Box& box = dots_.box;
  const Box& samples = section_.samples();
  const std::vector<std::uint32_t> beneath = shaded(samples, relief);
  const Pooling pooling = view_->pooling_for(values);
  const std::uint32_t clear = white.packed();
  const std::uint32_t gap = (section_.is_aloft() ? earth : white).packed();
  const std::uint32_t outside = surroundings.packed();
  std::vector<std::array<int, 2>> columns(box.hi[0]);
  std::vector<double> grounds(section_.follows_ground() ? box.hi[0] : 0);
  for (int x = 0; x < box.hi[0]; ++x)
    columns[x] = samples_in(section_, 0, dots_.across(x), dots_.across(x + 1));
  for (int x = 0; x < std::ssize(grounds); ++x) grounds[x] = ground_at(dots_.across(x + 0.5));

  const auto colour_of = [&](const Cell& dot, const std::array<int, 2>& rows) {
    const auto& regions = view_->scene().regions;
    const auto fill = regions.empty() ? io::Region::Fill::solid : regions[regions_->at(dot)].fill;
    if (fill != io::Region::Fill::solid) return fill == io::Region::Fill::nothing ? clear : outside;
    const Box block{{columns[dot[0]][0], rows[0], 0}, {columns[dot[0]][1], rows[1], 1}};
    Extremes range;
    visit_cells(block, [&](const Cell& sample) {
      if (!std::isnan(values[samples.position(sample)]))
        range.add(values[samples.position(sample)]);
    });
    const double value = pooling.of(range);
    if (!std::isnan(value) && !scale.is_too_thin(value)) return scale.packed_colour_of(value);
    return !beneath.empty() ? beneath[samples.position(block.lo)] : std::isnan(value) ? gap : clear;
  };
  bitmap_ = {box.hi[0], box.hi[1]};
  bitmap_.pixels.reserve(box.count());
  for (int y = 0; y < box.hi[1]; ++y) {
    const auto rows_over = [&](double ground) {
      const auto flat = [&](double height) {
        return ground == 0 ? height : (height - ground) / (1 - ground / section_.grid().lid());
      };
      return samples_in(section_, 1, flat(dots_.up(y + 1)), flat(dots_.up(y)));
    };
    const std::array<int, 2> rows = rows_over(0);
    for (int x = 0; x < box.hi[0]; ++x)
      bitmap_.pixels.push_back(
          colour_of({x, y, 0}, grounds.empty() ? rows : rows_over(grounds[x])));
  }
}

void MapPanel::trace_contours(const ColourScale& scale, std::span<const double> values) {
  const auto& given = view_->choice().contours;
  std::vector<Tick> levels;
  for (const double level : given.value_or(std::vector<double>{}))
    levels.push_back({level, with_unit(level / scale.axis().unit, "")});
  // A layer's edge is plain to see, and a line at 0 or at an end of the scale would follow noise.
  for (const Tick& tick :
       given || scale.style() == io::Style::layer ? std::vector<Tick>{} : scale.ticks()) {
    const bool is_neutral = scale.style() == io::Style::diverging && tick.value == 0;
    if (!is_neutral && std::abs(scale.axis().part(tick.value) - 0.5) < 0.49) levels.push_back(tick);
  }
  const Box& samples = section_.samples();
  const auto value_at = [&](int i, int j) {
    return values[samples.position(
        {std::clamp(i - 1, 0, samples.hi[0] - 1), std::clamp(j - 1, 0, samples.hi[1] - 1), 0})];
  };
  double length = 0;
  for (const Tick& level : levels) {
    Contour contour{level, scale.colour_of(level.value).is_dark(), {}};
    for (Trace& line :
         find_isolines({{}, {samples.hi[0] + 2, samples.hi[1] + 2, 1}}, level.value, value_at)) {
      for (Spot& spot : line) {
        const double across = place_of_node(section_, 0, spot.x);
        const double up = place_of_node(section_, 1, spot.y);
        const double rise =
            section_.follows_ground() ? ground_at(across) * (1 - up / section_.grid().lid()) : 0;
        spot = panel().spot(across, up + rise);
      }
      contour.lines.push_back(simplified(line, 0.05));
    }
    length += total_length(contour.lines);
    if (!given && would_clutter(2 * length, panel().area)) return contours_.clear();
    contours_.push_back(std::move(contour));
  }
}

bool MapPanel::is_dark_at(const Spot& spot) const {
  const Rect& area = panel().area;
  const auto index = [](double part, int count) {
    return std::clamp(static_cast<int>(part * count), 0, count - 1);
  };
  const std::uint32_t pixel = bitmap_.pixels[dots_.box.position(
      {index((spot.x - area.left) / area.width, bitmap_.width),
       index((spot.y - area.top) / area.height, bitmap_.height), 0})];
  return Colour{(pixel >> 16U) / 255.0, (pixel >> 8U & 255U) / 255.0, (pixel & 255U) / 255.0}
      .is_dark();
}

void MapPanel::write_names(Pen& pen) const {
  Labeller labeller(pen, panel().area);
  const io::Scene& scene = view_->scene();
  if (view_->choice().has_outlines)
    draw_landmarks(pen, labeller, panel(), section_, scene.landmarks);
  for (int region = static_cast<int>(scene.regions.size()) - 1; region >= 0 && !outlines_.empty();
       --region) {
    const Rect room = regions_->room_in(region);
    if (room.width > 0)
      labeller.write_within(scene.regions[region].name, room, is_dark_at(room.at(0.5, 0.5)));
  }
  for (const auto& [level, is_on_dark, lines] : contours_) {
    const auto longest = std::ranges::max_element(lines, {}, length_of);
    if (longest == lines.end() || length_of(*longest) < 90) continue;
    const Lettering how{.size = 10,
                        .anchor = {0.5, 0.5},
                        .colour = is_on_dark ? white : ink,
                        .halo = (is_on_dark ? ink : white).faded(0.45)};
    for (const double part : {0.4, 0.7, 0.15}) {
      if (labeller.write(level.text, spot_along(*longest, part), how)) break;
    }
  }
}

void MapPanel::draw(Pen& pen, const std::vector<Slice>& crossings) const {
  const Panel& own = panel();
  pen.paint(bitmap_, own.area);
  pen.clipped(own.area, [&] {
    for (const Contour& contour : contours_) {
      for (const Trace& line : contour.lines)
        pen.stroke(line, {(contour.is_on_dark ? white : ink).faded(0.45), 0.7});
    }
    if (section_.follows_ground()) pen.fill(ground_line(), earth);
    for (const Trace& line : outlines_) pen.stroke(line, {white.faded(0.4), 2.2});
    for (const Trace& line : outlines_) pen.stroke(line, {Colour::grey(0.22), 0.9});
    const Stroke faint{Colour::grey(0.55), 0.8, {4, 4}};
    for (const auto& [axis, at] : crossings) {
      if (axis == section_.axis(0))
        pen.stroke({own.spot(at, own.up.low), own.spot(at, own.up.high)}, faint);
      if (axis == section_.axis(1))
        pen.stroke({own.spot(own.across.low, at), own.spot(own.across.high, at)}, faint);
    }
  });
  own.draw_axes(pen);
  write_names(pen);
}

}  // namespace nijimi::plot
