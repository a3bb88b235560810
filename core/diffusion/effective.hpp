#pragma once

#include <map>

#include "diffusion/case.hpp"
#include "io/raster.hpp"

namespace nijimi::diffusion {

// A labelled image, and the conductivity of each label.
class Sample {
 public:
  struct Conduction {
    double effective = 0;
    bool is_blocked = false;  // no conducting path joins the two sides
    Count iterations = 0;
  };

  // Refuses an image with a label that has no conductivity. With thresholds, in order, a cell's
  // label is how many of them its grey level reaches. A spacing replaces the image's own.
  Sample(const Context& context, const io::Path& image, std::map<double, double> conductivities,
         std::vector<double> thresholds, const std::vector<double>& spacing = {});

  int dimensions() const { return image_->dimensions; }
  const std::map<double, double>& fractions() const { return fractions_; }

  bool plainly_conducts(const Conduction& conduction) const;
  // It takes a solve to tell.
  bool is_blocked(int axis) const;

  // With one degree across the axis, and the other sides insulated. Its materials are the labels
  // that occur, in order.
  DiffusionCase case_along(int axis) const;
  Conduction conduction_of(int axis, const Readings& readings, Count iterations) const;

  // Fraction × conductivity / effective, if just one conductivity in the image is above 0.
  std::optional<double> tortuosity(const Conduction& conduction) const;

 private:
  std::map<double, Count> count_labels(const Box& cells, const io::Path& image) const;
  double label_at(const Cell& cell) const;
  DiffusionCase insulated_case() const;

  Context context_;
  std::shared_ptr<io::Raster> image_;
  std::vector<double> thresholds_;
  Grid grid_;
  std::map<double, double> conductivities_;
  std::map<double, double> fractions_;  // of the labels that occur
};

}  // namespace nijimi::diffusion
