#pragma once

#include "plot/section.hpp"

namespace nijimi::plot {

// All that a picture takes from a field at one moment. The samples of its sections lie end to end.
struct Snapshot {
  std::vector<double> extreme;  // the centre of its cell, if the slices follow it
  std::vector<double> values;   // NaN where there is none
  std::vector<double> regions;  // if the scene needs each cell's

  std::array<std::vector<double>*, 3> parts() { return {&extreme, &values, &regions}; }
};

// Which of a block's values stands for it, so that no peak or channel is too narrow to show.
struct Pooling {
  double usual;  // the value that is least worth showing

  double of(const Extremes& range) const {
    return range.min > range.max                    ? NAN
           : range.max - usual >= usual - range.min ? range.max
                                                    : range.min;
  }
};

// The field and the sections of it that a picture shows.
class FieldView {
 public:
  // Refuses a choice that does not fit the run. With `is_of_frames`, the default is the main field,
  // and else the first map.
  FieldView(const io::ResultLayout& layout, Choice choice, bool is_of_frames);

  // Samples as release 0.1.0 did, to go on with the frames that it has kept.
  void keep_to_first_release();

  const io::ResultLayout& layout() const { return *layout_; }
  const io::ResultField& field() const { return *field_; }
  const Choice& choice() const { return choice_; }
  const io::Scene& scene() const { return scene_; }
  bool follows_extreme() const {
    return layout_->dimensions_of(*field_) == 3 && choice_.slices.empty();
  }

  std::vector<Section> sections(const Snapshot& snapshot) const;
  Pooling pooling_for(std::span<const double> values) const;

  // Every rank calls these.
  Snapshot take(const Source& source) const;
  // Of the terrain, if the field is drawn over that.
  std::vector<double> take_relief(const Source& source) const;

  // Of the right size.
  Snapshot blank() const;

 private:
  Point find_extreme(const Source& source) const;

  const io::ResultLayout* layout_;
  Choice choice_;
  const io::ResultField* field_;
  io::Scene scene_;
  Section::Counts most_samples_;
};

}  // namespace nijimi::plot
