#pragma once

// The Saint-Venant equations on a staggered grid, conserving momentum as Stelling and Duinmeijer
// (2003) do, for one link. docs/rivers.md describes them.

#include "flood/cfl_limit.hpp"
#include "flood/river/network.hpp"

namespace nijimi::flood {

// The CFL number: the part of a link that a wave may cross in a step.
inline constexpr double river_cfl = 0.6;

// A RiverMap and its water, in the device's memory.
struct Channels {
  const ProfileRow* rows;
  const Shape* shapes;
  const Section* sections;
  const Pool* pools;
  const RiverLink* links;
  const int* pool_links;
  const double* node_values;     // the discharge, level or slope of each node
  double *volume, *level;        // by pool
  double *velocity, *discharge;  // by link

  constexpr Profile profile(const Span& span) const { return {rows + span.first, span.count}; }
  constexpr Profile storage(int pool) const { return profile(pools[pool].storage); }
  constexpr const Section& end_of(const RiverLink& link, int end) const {
    return sections[link.sections.first + end * (link.sections.count - 1)];
  }

  NIJIMI_INLINE void set_volume(int pool, double new_volume) const {
    volume[pool] = new_volume;
    level[pool] = storage(pool).level_holding(new_volume);
  }

  NIJIMI_INLINE double area(const Section& section, double depth) const {
    const double first = profile(shapes[section.shapes[0]].whole).at(depth).integral;
    if (section.part == 0) return first;
    return first +
           section.part * (profile(shapes[section.shapes[1]].whole).at(depth).integral - first);
  }

  constexpr ProfileRow wet_part(const Shape& shape, int part, double depth) const {
    return shape.parts[part].count > 0 ? profile(shape.parts[part]).at(depth) : ProfileRow{};
  }

  // The discharge on a slope of 1: A R^(2/3) / n, summed over the channel and its overbanks.
  NIJIMI_ROUTINE double conveyance(const Section& section, double depth) const {
    double sum = 0;
    for (int survey = 0; survey < (section.part == 0 ? 1 : 2); ++survey) {
      const Shape& shape = shapes[section.shapes[survey]];
      for (int part = 0; part < 3; ++part) {
        const ProfileRow wet = wet_part(shape, part, depth);
        sum += (survey == 0 ? 1 - section.part : section.part) * wet.integral *
               wet.speed_on_unit_slope(shape.manning[part]);
      }
    }
    return sum;
  }

  // The area through which water leaves one end of a link: what stands above both beds.
  NIJIMI_INLINE double outlet(const RiverLink& link, int end) const {
    const double depth = level[link.pools[end]] - greater(end_of(link, 0).bed, end_of(link, 1).bed);
    return depth > still_depth ? area(end_of(link, end), depth) : 0;
  }

  struct Passage {
    double resistance;  // the head that is lost, over the discharge squared
    double most;        // the discharge that chokes it
  };

  // What every section of a link does to the water that comes from one end. Friction is taken at
  // that end's depth, or at what stands over a higher bed. A surveyed throat passes at most
  // critical flow, and the water loses what Borda and Carnot say as it spreads out again.
  NIJIMI_INLINE Passage passage(const RiverLink& link, int end, double last_discharge) const {
    const Section& entry = end_of(link, end);
    const double upstream = level[link.pools[end]];
    const double downstream = level[link.pools[1 - end]];
    const double entry_area = area(entry, upstream - entry.bed);
    const double approach = last_discharge / entry_area;
    const double head = upstream + approach * approach / (2 * gravity);
    Passage passage{0, wall_height};
    double throat = wall_height;
    for (int n = 0; n < link.sections.count; ++n) {
      const Section& section = sections[link.sections.first + n];
      const double carried = conveyance(section, upstream - greater(entry.bed, section.bed));
      if (!(carried > 0)) return {0, 0};
      passage.resistance += section.length / (carried * carried);
      if (!section.is_surveyed) continue;
      const ProfileRow critical =
          profile(shapes[section.shapes[0]].whole).critical_for(head - section.bed);
      const double speed = std::sqrt(2 * gravity * (head - section.bed - critical.level));
      passage.most = lesser(passage.most, critical.integral * speed);
      if (n > 0 && n + 1 < link.sections.count)
        throat =
            lesser(throat, greater(critical.integral, area(section, downstream - section.bed)));
    }
    const Section& exit = end_of(link, 1 - end);
    const double exit_area = area(exit, downstream - exit.bed);
    if (throat < lesser(entry_area, exit_area)) {
      // The advection of momentum has the loss from the entry to the exit.
      const double from_throat = 1 / throat - 1 / exit_area;
      const double from_entry = greater(1 / entry_area - 1 / exit_area, 0.0);
      passage.resistance += (from_throat * from_throat - from_entry * from_entry) / (2 * gravity);
    }
    return passage;
  }

  // A link's velocity after a step, and the discharge that goes with it.
  NIJIMI_INLINE std::array<double, 2> next_flow(int index, double dt) const {
    const RiverLink& link = links[index];
    const std::array levels{level[link.pools[0]], level[link.pools[1]]};
    double speed = velocity[index] + dt * gravity * (levels[0] - levels[1]) / link.length;
    double inertia = 1;
    const double water = link.length / 2 *
                         (area(end_of(link, 0), levels[0] - end_of(link, 0).bed) +
                          area(end_of(link, 1), levels[1] - end_of(link, 1).bed));
    for (int end = 0; end < 2; ++end) {
      const int other = link.neighbours[end];
      if (other == RiverLink::none || !(water > 0)) continue;
      const double arriving =
          greater((end == 0 ? 0.5 : -0.5) * (discharge[other] + discharge[index]), 0.0);
      speed += dt * arriving / water * velocity[other];
      inertia += dt * arriving / water;
    }
    speed /= inertia;

    const int end = speed > 0 ? 0 : 1;
    const double flow_area = outlet(link, end);
    if (!(flow_area > 0)) return {0, 0};
    const auto [resistance, most] =
        passage(link, end, velocity[index] * speed > 0 ? velocity[index] * flow_area : 0);
    // Implicit friction: the root of  v (1 + drag v) = speed.
    const double drag = dt * gravity * resistance * flow_area * flow_area / (link.length * inertia);
    speed *= 2 / (1 + std::sqrt(1 + 4 * drag * std::abs(speed)));
    speed = clamped(speed, -most / flow_area, most / flow_area);
    return {speed, speed * flow_area};
  }

  // What leaves a normal-depth node.
  NIJIMI_INLINE double normal_discharge(int pool) const {
    if (pools[pool].kind != RiverNode::Kind::normal_depth) return 0;
    const RiverLink& link = links[pool_links[pools[pool].links.first]];
    const Section& section = end_of(link, link.pools[1] == pool ? 1 : 0);
    return conveyance(section, level[pool] - section.bed) * std::sqrt(node_values[pool]);
  }

  // Its links' discharge through its own section. While it fills, that could be any speed.
  NIJIMI_INLINE double speed_in(int pool) const {
    const auto [first, count] = pools[pool].links;
    double sum = 0;
    double fastest = 0;
    for (int n = first; n < first + count; ++n) {
      const RiverLink& link = links[pool_links[n]];
      const Section& section = end_of(link, link.pools[0] == pool ? 0 : 1);
      sum += std::abs(discharge[pool_links[n]]) /
             greater(area(section, level[pool] - section.bed), 1e-20);
      fastest = greater(fastest, std::abs(velocity[pool_links[n]]));
    }
    return lesser(sum / count, fastest);
  }

  // The speed in each part of a pool's section over their mean. By Manning's law, as all have one
  // slope.
  NIJIMI_INLINE std::array<double, 3> speed_ratios(int pool) const {
    const RiverLink& link = links[pool_links[pools[pool].links.first]];
    const Section& section = end_of(link, link.pools[0] == pool ? 0 : 1);
    const Shape& shape = shapes[section.shapes[section.part < 0.5 ? 0 : 1]];
    if (shape.parts[0].count + shape.parts[2].count == 0) return {1, 1, 1};
    std::array<double, 3> speeds{};
    double wetted = 0;
    double carried = 0;
    for (int part = 0; part < 3; ++part) {
      const ProfileRow wet = wet_part(shape, part, level[pool] - section.bed);
      speeds[part] = wet.speed_on_unit_slope(shape.manning[part]);
      wetted += wet.integral;
      carried += wet.integral * speeds[part];
    }
    for (double& speed : speeds) speed *= carried > 0 ? wetted / carried : 0;
    return speeds;
  }

  NIJIMI_INLINE void add_link_limit(int index, CflLimit& limit) const {
    const RiverLink& link = links[index];
    const int high = level[link.pools[0]] > level[link.pools[1]] ? 0 : 1;
    const double flow_area = outlet(link, high);
    if (!(flow_area > 0)) return;
    const double top = level[link.pools[high]];
    const double plan =
        lesser(storage(link.pools[0]).at(top).width, storage(link.pools[1]).at(top).width);
    const double wave = std::sqrt(gravity * flow_area * link.length / plan);
    // A flood wave at an outlet runs at 5/3 of the water's speed, through half a link.
    const double leaving =
        2 * (normal_discharge(link.pools[0]) + normal_discharge(link.pools[1])) / flow_area;
    limit.add(greater(std::abs(velocity[index]) + wave, leaving), 0, river_cfl * link.length);
  }
};

}  // namespace nijimi::flood
