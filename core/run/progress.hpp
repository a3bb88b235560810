#pragma once

#include "base/stopwatch.hpp"

namespace nijimi {

// How far a run is and how long it has left, on standard error: one line that is redrawn on a
// terminal, and a new line each minute in a log. Short runs show nothing.
class Progress {
 public:
  Progress(double start, double end) : start_(start), end_(end) {}
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(double time);

 private:
  double start_, end_;
  Stopwatch running_, since_shown_;
  bool has_open_line_ = false;
};

}  // namespace nijimi
