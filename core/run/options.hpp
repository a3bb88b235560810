#pragma once

#include "io/file.hpp"
#include "run/kept_result.hpp"
#include "run/progress.hpp"

namespace nijimi {

struct RunOptions {
  io::Path checkpoint{};  // empty for none
  io::Path save{};        // the final field as npy; empty for none
  int save_ring = 0;
  bool resume = false;
  bool force = false;   // replace existing files
  bool verify = false;  // estimate the errors, even on a grid that the case gives
  Display display = Display::standard_error();
  KeptResult* kept = nullptr;  // to fill in, if any
};

}  // namespace nijimi
