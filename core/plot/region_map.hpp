#pragma once

#include "plot/axis.hpp"
#include "plot/section.hpp"
#include "shape/shape.hpp"

namespace nijimi::plot {

// By region; null where it has none.
using Shapes = std::vector<std::shared_ptr<const shape::Shape>>;
Shapes shapes_of(const io::Scene& scene, const Grid& grid);

// The dots that a panel is painted in, from its top left.
struct Dots {
  Panel panel;
  Box box;

  Dots(Panel whole, int density)
      : panel(std::move(whole)),
        box{{},
            {density * static_cast<int>(panel.area.width),
             density * static_cast<int>(panel.area.height), 1}} {}

  // Of a place measured in dots.
  double across(double x) const {
    return std::lerp(panel.across.low, panel.across.high, x / box.hi[0]);
  }
  double up(double y) const { return std::lerp(panel.up.high, panel.up.low, y / box.hi[1]); }
  Spot spot(const Spot& dot) const { return panel.area.at(dot.x / box.hi[0], dot.y / box.hi[1]); }
};

// Which region each dot of a panel shows. Shapes have their true forms, whatever the cells.
class RegionMap {
 public:
  // `by_sample` is empty, or has each sample's region.
  RegionMap(const Dots& dots, const Section& section, const Shapes& shapes,
            std::span<const double> by_sample);

  int at(const Cell& dot) const { return regions_.empty() ? 0 : regions_[dots_.box.position(dot)]; }

  std::vector<Trace> outlines() const;
  // A rectangle that lies roughly within a region, for its name. It is empty if that does not show.
  Rect room_in(int region) const;

 private:
  Box dots_round(const Bounds& bounds, const Section& section) const;

  Dots dots_;
  std::vector<std::uint8_t> regions_;
  std::vector<Box> bounds_;  // of the dots of each
};

}  // namespace nijimi::plot
