#pragma once

// The jobs that `bench jobs` times.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/file.hpp"

namespace nijimi::bench {

struct Job {
  std::string name;
  std::string text;                                    // of its case file
  std::optional<double> stored{};                      // the heat or water that it must end with
  std::function<void(const io::Path&)> write_input{};  // as input.npy, given the path
};

// The plain block has `size` cells along each axis, and the others are in proportion.
std::vector<Job> jobs_of_size(int size);

}  // namespace nijimi::bench
