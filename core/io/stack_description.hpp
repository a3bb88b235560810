#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "io/unit.hpp"

namespace nijimi::io {

// What ImageJ, OME and tifffile say of a stack, in the description of its first page.
struct StackDescription {
  StackDescription(const std::string& text, int columns, int rows);

  // The proportions of a cell, given the size of a pixel by the TIFF's own tags.
  std::array<double, 3> voxel(double width, double height) const;

  std::string fault;  // why its pages are not the slices of one volume; empty if they are
  std::optional<double> images;
  std::optional<Conversion> calibration;

 private:
  std::string word(const std::string& key) const;
  std::optional<double> number(const std::string& key) const { return parse_number(word(key)); }
  bool is_imagej() const { return text_.starts_with("ImageJ="); }

  std::string text_;
};

}  // namespace nijimi::io
