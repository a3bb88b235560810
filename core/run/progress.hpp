#pragma once

#include <functional>
#include <string>

#include "base/stopwatch.hpp"

namespace nijimi {

// Where progress is shown.
struct Display {
  bool is_live = false;  // a person watches it, and it can redraw a line
  std::function<void(const std::string&)> write;

  static Display standard_error();
};

// How far a run is: one line that is redrawn on a terminal, and a new line each minute in a log.
// Short runs show nothing.
class Progress {
 public:
  explicit Progress(const Display& display) : display_(display) {}
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // With how long it has left.
  void show(double start, double time, double end);
  void show_solve();

 private:
  bool is_due() const;
  void show_line(const std::string& line);

  const Display& display_;
  Stopwatch running_, since_shown_;
  std::size_t open_line_ = 0;  // its length
};

}  // namespace nijimi
