#pragma once

#include "plot/colour_scale.hpp"
#include "plot/field_view.hpp"
#include "plot/region_map.hpp"

namespace nijimi::plot {

// One plane of a field in colours, with its contours, outlines and landmarks.
class MapPanel {
 public:
  // `relief` is empty, or has the terrain's height at each sample.
  MapPanel(const FieldView& view, const Section& section, const Dots& dots,
           std::shared_ptr<const RegionMap> regions, const ColourScale& scale,
           std::span<const double> values, std::span<const double> relief);

  const Section& section() const { return section_; }
  const Panel& panel() const { return dots_.panel; }
  // With faint lines where other slices cross it.
  void draw(Pen& pen, const std::vector<Slice>& crossings) const;

 private:
  struct Contour {
    Tick level;
    bool is_on_dark;
    std::vector<Trace> lines;
  };

  double ground_at(double across) const;
  Trace ground_line() const;
  void paint(const ColourScale& scale, std::span<const double> values,
             std::span<const double> relief);
  void trace_contours(const ColourScale& scale, std::span<const double> values);
  void write_names(Pen& pen) const;
  bool is_dark_at(const Spot& spot) const;

  const FieldView* view_;
  Section section_;
  Dots dots_;
  std::shared_ptr<const RegionMap> regions_;
  Bitmap bitmap_;
  std::vector<Contour> contours_;
  std::vector<Trace> outlines_;
};

}  // namespace nijimi::plot
