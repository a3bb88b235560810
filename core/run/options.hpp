#pragma once

#include "io/file.hpp"

namespace nijimi {

struct RunOptions {
  io::Path checkpoint;  // empty for none
  io::Path save;        // the final field as npy; empty for none
  int save_ring = 0;
  bool resume = false;
  bool force = false;   // replace existing files
  bool verify = false;  // estimate the errors, even on a grid that the case gives
};

}  // namespace nijimi
