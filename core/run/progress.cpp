#include "run/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>

namespace nijimi {
namespace {

std::string duration_in_words(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Display Display::standard_error() {
  return {isatty(STDERR_FILENO) != 0,
          [](const std::string& text) { std::fputs(text.c_str(), stderr); }};
}

// A notebook knows no code that clears a line.
Progress::~Progress() {
  if (open_line_ > 0) display_.write("\r" + std::string(open_line_, ' ') + "\r");
}

bool Progress::is_due() const { return since_shown_.seconds() >= (display_.is_live ? 0.5 : 60); }

void Progress::show_line(const std::string& line) {
  display_.write(display_.is_live ? fmt::format("\r{:{}}", line, std::max(open_line_, line.size()))
                                  : line + "\n");
  open_line_ = display_.is_live ? line.size() : 0;
  since_shown_ = {};
}

void Progress::show(double start, double time, double end) {
  if (time <= start || !is_due()) return;
  const double left = running_.seconds() * (end - time) / (time - start);
  show_line(fmt::format("{:.0f}%, t = {:.4g}, about {} left", std::floor(100 * time / end), time,
                        duration_in_words(left)));
}

void Progress::show_solve() {
  if (is_due()) show_line("solving, for " + duration_in_words(running_.seconds()) + " so far");
}

}  // namespace nijimi
