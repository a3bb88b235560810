#pragma once

// The names, landmarks and keys that go over and beside a panel.

#include "plot/axis.hpp"
#include "plot/section.hpp"

namespace nijimi::plot {

// Writes names within a panel, and leaves out those that would cover others.
class Labeller {
 public:
  Labeller(Pen& pen, const Rect& area) : pen_(pen), area_(area) {}

  bool write(const std::string& text, const Spot& spot, const Lettering& how);
  void write_beside(const std::string& text, const Spot& spot);
  void write_within(const std::string& text, const Rect& room, bool is_on_dark);
  void keep_clear(const Rect& place) { taken_.push_back(place); }

 private:
  Pen& pen_;
  Rect area_;
  std::vector<Rect> taken_;
};

void draw_dot(Pen& pen, const Spot& spot, const Colour& colour);

// Those that lie in the section.
void draw_landmarks(Pen& pen, Labeller& labeller, const Panel& panel, const Section& section,
                    const std::vector<io::Landmark>& landmarks);

// In a row from that spot, for each kind but probes.
void draw_landmark_key(Pen& pen, Spot spot, const std::vector<io::Landmark>& landmarks);

}  // namespace nijimi::plot
