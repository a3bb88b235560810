#pragma once

#include <optional>
#include <string>

#include "io/unit.hpp"

namespace nijimi::io {

// What ImageJ, OME and tifffile say of a stack, in the description of its first page.
struct StackDescription {
  explicit StackDescription(const std::string& text);

  std::string fault;  // why its pages are not the slices of one volume; empty if they are
  std::optional<double> images;
  std::optional<double> spacing;  // of the slices
  std::optional<Conversion> calibration;
};

}  // namespace nijimi::io
