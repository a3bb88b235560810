#pragma once

#include <map>

#include "io/result_layout.hpp"

namespace nijimi {

// A result in the host's memory, for a run on one rank.
struct KeptResult {
  bool has_all_frames = true;  // or else the last

  io::ResultLayout layout{};
  std::vector<double> times{};     // of all the outputs
  std::vector<double> readings{};  // a row for each of those
  std::map<std::string, std::vector<double>> fields{};
};

}  // namespace nijimi
