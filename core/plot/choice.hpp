#pragma once

// What a case or the command `plot` asks of a picture.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/sum.hpp"

namespace nijimi::plot {

// The plane where a coordinate has one value. Over terrain, z is the true height.
struct Slice {
  int axis;
  double at;
};

enum class Scale { linear, log, sqrt };
inline const std::vector<std::string> scale_names{"linear", "log", "sqrt"};
Scale scale_named(const std::string& name);

struct Choice {
  std::filesystem::path file;
  std::string origin{};  // for messages
  std::optional<std::string> title{};
  std::optional<Extremes> range{};
  std::optional<Scale> scale{};

  std::string field{};                            // empty for the model's own choice
  std::vector<Slice> slices{};                    // in 3-D, none for three through the extreme
  std::optional<std::vector<double>> contours{};  // by default, at the colour bar's ticks
  bool has_outlines = true;                       // and landmarks

  // In place of a field: these readings against time, or if it is empty the model's own choice.
  std::optional<std::vector<std::string>> curves{};
};

// Refuses what would suit no run.
void require_consistent(const Choice& choice);

}  // namespace nijimi::plot
