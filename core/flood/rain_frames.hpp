#pragma once

#include "case/overlay.hpp"
#include "io/frames.hpp"

namespace nijimi::flood {

// Rain that varies in space and time, as a file's frames have it.
struct RainFrames {
  // A time of steady rain.
  struct Spell {
    Period period;
    Count frame;
    std::optional<Count> less_frame;  // of a running total
    double mm_per_hour;               // for each unit of the file's
  };

  std::shared_ptr<io::Frames> file;
  Overlay overlay;
  std::string origin;
  bool gaps_are_dry = false;
  std::vector<Spell> spells{};    // those of the run, in order. Between them it is dry
  std::vector<double> changes{};  // the times at which they begin and end

  const Spell* spell_at(double time) const;

  // In mm per hour, in the order of Box::position. NaN where the file has no data.
  std::vector<double> rates(const Spell& spell, const Box& pixels) const;
};

}  // namespace nijimi::flood
