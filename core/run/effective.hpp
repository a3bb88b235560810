#pragma once

#include <map>

#include "case/diffusion_case.hpp"
#include "io/raster.hpp"

namespace nijimi {

// A labelled image of cubic cells, and the conductivity of each label.
class Sample {
 public:
  struct Conduction {
    double effective = 0;
    bool is_blocked = false;  // no conducting path joins the two sides
    Count iterations = 0;
  };

  // Refuses an image with a label that has no conductivity.
  Sample(const io::Path& image, std::map<double, double> conductivities);

  int dimensions() const { return image_->dimensions; }
  const std::map<double, double>& fractions() const { return fractions_; }

  // With one degree across the axis, and the other sides insulated.
  Conduction conduct(int axis) const;

  // Fraction × conductivity / effective, if just one conductivity in the image is above 0.
  std::optional<double> tortuosity(const Conduction& conduction) const;

 private:
  DiffusionCase insulated_case() const;
  bool is_blocked(int axis) const;

  std::shared_ptr<io::Raster> image_;
  Grid grid_;
  std::map<double, double> conductivities_;
  std::map<double, double> fractions_;  // of the labels that occur
};

}  // namespace nijimi
