#pragma once

#include "flood/line.hpp"
#include "flood/rain_frames.hpp"
#include "model/model_run.hpp"

namespace nijimi::flood {

struct RatingRow {
  double level, discharge;
};

// A stretch of the places where the data ends: a side of the grid, those along lines, or else all.
struct Edge {
  enum class Kind { wall, open, slope, level, rating, discharge };

  Kind kind = Kind::wall;
  Value value{};  // the slope, the level or the discharge
  std::vector<RatingRow> rating{};
  int side = no_side;
  Lines lines{};
  std::string name{};
  std::string origin{};
};

struct Inflow {
  std::string name;
  std::string origin;
  Value discharge;
  Point at{};
  double radius = 0;
  Lines lines{};  // in place of those two
};

struct Breach {
  std::string origin;
  int levee = 0;
  std::size_t line = 0;  // of that levee
  double along = 0;      // its middle
  double width = 0;
  double bottom = 0;
  double duration = 0;
  double start = INFINITY;  // a time
  double level = INFINITY;  // that starts it

  // The part of a piece of its line that it takes away.
  double part_of(double middle, double length) const {
    const double overlap = std::min(middle + length / 2, along + width / 2) -
                           std::max(middle - length / 2, along - width / 2);
    return std::max(overlap, 0.0) / length;
  }
};

// A transect, or a levee, whose lines have its crest as their height.
struct NamedLines {
  std::string name;
  std::string origin;
  Lines lines;
};

struct Culvert {
  std::string name;
  std::string origin;
  std::array<Point, 2> ends{};
  bool is_round = true;
  double width = 0;
  double height = 0;
  double manning = 0;
  std::optional<std::array<double, 2>> inverts{};
};

struct RiverNode {
  enum class Kind { junction, discharge, level, normal_depth };

  std::string name;
  Point at{};
  Kind kind = Kind::junction;
  Value value;  // the discharge, the level, or the slope
};

// A cross-section, looking downstream. Beyond its ends the sides rise at `side_slope`.
struct Survey {
  struct Sounding {
    double offset;
    double level;
  };

  double along = 0;
  std::vector<Sounding> points;
  double side_slope = 0;
  std::array<double, 2> crests{};                     // left and right
  std::optional<std::array<std::size_t, 2>> banks{};  // the points that bound its channel

  double bed() const { return std::ranges::min(points, {}, &Sounding::level).level; }
  // Between its crests.
  double half_width() const {
    return (points.back().offset - points.front().offset) / 2 +
           side_slope * (crests[0] - points.front().level);
  }
};

struct Reach {
  std::string name;
  int from = 0;
  int to = 0;
  Line path;  // from one node to the other
  std::vector<Survey> surveys;
  bool is_surveyed = false;
  std::array<double, 3> manning{};  // of the left overbank, the channel and the right overbank
  double spacing = 0;
  std::optional<double> initial_depth;
};

// What a result that gives the initial water holds beside that.
struct EarlierRun {
  std::string origin;
  RestartState end_state;  // empty if it has none
  double end_time = 0;
  bool had_rivers = false;
  Value level, elevation;
  std::optional<Value> soaked;
};

struct FloodCase : ModelCase {
  static constexpr double most_pools = 1e6;

  int order = 2;
  Value elevation;  // NaN where there is no data
  Value manning;
  Value initial;
  bool initial_is_level = false;
  std::array<Value, 2> initial_velocity;
  std::optional<EarlierRun> earlier_run;
  Value rain, infiltration;               // mm per hour
  std::optional<RainFrames> rain_frames;  // in place of rain
  std::optional<Value> storage_suction;   // Green and Ampt's suction times deficit
  std::vector<Inflow> inflows;
  std::vector<Edge> edges{
      Edge{}};  // the whole rim first. Each takes its faces from those before it
  std::vector<NamedLines> levees, transects;
  std::vector<Breach> breaches;
  std::vector<Culvert> culverts;
  std::vector<RiverNode> nodes;
  std::vector<Reach> reaches;
  std::vector<std::optional<int>> probe_reaches;  // by probe; none on the surface
  double arrival_depth = 0.01;

  double ground(const Cell& cell) const { return elevation.unchecked(cell, grid.centre(cell), 0); }
  // Some files mark a gap with the largest float, and do not say so.
  static constexpr bool is_data(double ground) { return -1e20 < ground && ground < 1e20; }
  bool has_data(const Cell& cell) const { return is_data(ground(cell)); }

  // Under so thin a film, a gauge reads no level: that would only be the ground's.
  double level_if_wet(double level, double depth) const {
    return depth >= std::min(arrival_depth, 1e-3) ? level : NAN;
  }

  std::vector<ReadingKind> reading_kinds() const override;
  io::Scene scene() const override;

 private:
  std::unique_ptr<Model> make_model(const Context& context, const Method& method) const override;
};

}  // namespace nijimi::flood
