#include "flood/river/rivers.hpp"

namespace nijimi::flood {
namespace {

// Each entry is set by one rank, so the sum has the same bits on any number of them.
void share_entries(const Communicator& ranks, const Array<double>& values) {
  if (ranks.count() == 1) return;
  auto all = to_host(values);
  ranks.sum(all);
  copy_to_device(values, all);
}

void find_spills(const BankFlow& flow, const Bank* banks, const Array<int>& own, double dt,
                 double* spills) {
  for_each_index(
      "nijimi::rivers::spills", std::ssize(own),
      KOKKOS_LAMBDA(Count n) { spills[own(n)] = flow.spill(banks[own(n)], dt) / dt; });
}

void find_rains(const Array<Count>& cells, const double* rain, double* rains) {
  for_each_index(
      "nijimi::rivers::rain", std::ssize(cells),
      KOKKOS_LAMBDA(Count n) { rains[n] = cells(n) < 0 ? 0 : rain[cells(n)]; });
}

// The first bank of each cell does all of that cell's, so no two threads write one cell.
void spill_onto_land(const SurfaceState& land, const Bank* banks, const Array<int>& own,
                     const double* spills, double dt) {
  for_each_index(
      "nijimi::rivers::onto_land", std::ssize(own), KOKKOS_LAMBDA(Count n) {
        const int first = own(n);
        const Bank& bank = banks[first];
        if (first > 0 && banks[first - 1].cell[0] == bank.cell[0] &&
            banks[first - 1].cell[1] == bank.cell[1])
          return;
        double volume = 0;
        for (int each = first; each < first + bank.banks_of_cell; ++each)
          volume += spills[each] * dt;
        land.pour(land.offset(bank.cell), volume);
      });
}

// Calls change(pool) for the volume to add to each.
template <class Change>
void change_pools(const Channels& channels, Count pools, const Change& change) {
  for_each_index(
      "nijimi::rivers::into_pools", pools, KOKKOS_LAMBDA(Count index) {
        const auto pool = static_cast<int>(index);
        channels.set_volume(pool, channels.volume[pool] + change(pool));
      });
}

struct AddedVolume {
  const double* volumes;

  constexpr double operator()(int pool) const { return volumes != nullptr ? volumes[pool] : 0; }
};

struct ExchangedVolume {
  const Pool* pools;
  const int* pool_banks;
  const double* spills;
  CellValues rain;  // by cell of a pool
  double rain_unit, dt;

  constexpr double operator()(int pool) const {
    const auto& [storage, links, banks, cells, kind] = pools[pool];
    double rained = rain.everywhere * cells.count;
    for (int n = cells.first; n < cells.first + cells.count && rain.by_cell != nullptr; ++n)
      rained += rain.by_cell[n];
    double volume = rained * rain_unit * dt;
    for (int n = banks.first; n < banks.first + banks.count; ++n)
      volume -= spills[pool_banks[n]] * dt;
    return volume;
  }
};

void find_flows(const Channels& channels, double dt, const Array<double>& velocity,
                const Array<double>& discharge, const Array<double>& supply) {
  for_each_index(
      "nijimi::rivers::momentum", std::ssize(velocity), KOKKOS_LAMBDA(Count link) {
        const auto flow = channels.next_flow(static_cast<int>(link), dt);
        velocity(link) = flow[0];
        discharge(link) = flow[1];
      });
  for_each_index(
      "nijimi::rivers::supply", std::ssize(supply), KOKKOS_LAMBDA(Count index) {
        const auto pool = static_cast<int>(index);
        const Span links = channels.pools[pool].links;
        double drawn = channels.normal_discharge(pool);
        for (int n = links.first; n < links.first + links.count; ++n) {
          const int link = channels.pool_links[n];
          drawn += greater(
              channels.links[link].pools[0] == pool ? discharge(link) : -discharge(link), 0.0);
        }
        const double held = greater(channels.volume[pool], 0.0);
        supply(pool) = drawn * dt > held ? held / (drawn * dt) : 1;
      });
  for_each_index(
      "nijimi::rivers::ration", std::ssize(velocity), KOKKOS_LAMBDA(Count link) {
        const double part = supply(channels.links[link].pools[discharge(link) > 0 ? 0 : 1]);
        channels.velocity[link] = part * velocity(link);
        channels.discharge[link] = part * discharge(link);
      });
}

NIJIMI_INLINE void update_maps(const Channels& channels, const Rivers::Maps& maps, int pool,
                               double time) {
  const double depth = channels.level[pool] - channels.storage(pool).bottom();
  const double speed = maps.speed[pool] = channels.speed_in(pool);
  if (depth > maps.max_depth[pool]) {
    maps.max_depth[pool] = depth;
    maps.peak_time[pool] = time;
  }
  const bool is_flooded = depth >= maps.arrival_depth;
  if (is_flooded && maps.arrival[pool] < 0) maps.arrival[pool] = time;
  const std::array<double, 3> ratios = channels.speed_ratios(pool);
  for (int part = 0; part < 3; ++part) {
    const int n = 3 * pool + part;
    const double own = maps.part_speed[n] = speed * ratios[part];
    if (!is_flooded) continue;
    maps.hazard[n] = greater(maps.hazard[n], depth * own);
    maps.max_speed[n] = greater(maps.max_speed[n], own);
  }
}

void start_river_maps(const Channels& channels, const Rivers::Maps& maps, Count pools,
                      double time) {
  for_each_index(
      "nijimi::rivers::start_maps", pools,
      KOKKOS_LAMBDA(Count pool) { update_maps(channels, maps, static_cast<int>(pool), time); });
}

void move_water(const Channels& channels, const Rivers::Maps& maps, const Period& period,
                const Array<double>& supply, const Array<BoundaryVolumes>& crossed) {
  const double dt = period.length();
  for_each_index(
      "nijimi::rivers::continuity", std::ssize(supply), KOKKOS_LAMBDA(Count index) {
        const auto pool = static_cast<int>(index);
        const Pool& own = channels.pools[pool];
        double volume = channels.volume[pool];
        for (int n = own.links.first; n < own.links.first + own.links.count; ++n) {
          const int link = channels.pool_links[n];
          volume += dt * (channels.links[link].pools[1] == pool ? channels.discharge[link]
                                                                : -channels.discharge[link]);
        }
        if (own.kind != RiverNode::Kind::junction) {
          const double value = channels.node_values[pool];
          const double inflow = own.kind == RiverNode::Kind::discharge ? value * dt
                                : own.kind == RiverNode::Kind::level
                                    ? channels.storage(pool).at(value).integral - volume
                                    : -supply(pool) * channels.normal_discharge(pool) * dt;
          crossed(pool).add(inflow);
          volume += inflow;
        }
        channels.set_volume(pool, volume);
        update_maps(channels, maps, pool, period.to);
      });
}

CflLimit find_flow_limit(const BankFlow& flow, Count links, const Bank* banks,
                         const Array<int>& own) {
  return reduce_indices<CflLimit>(
      "nijimi::rivers::limit", links + std::ssize(own), KOKKOS_LAMBDA(Count n, CflLimit & limit) {
        if (n < links) return flow.channels.add_link_limit(static_cast<int>(n), limit);
        const Bank& bank = banks[own(n - links)];
        const double rate = greater(flow.overflow(bank).discharge, 0.0);
        limit.add(0, rate * bank.banks_of_cell / flow.land.cell_area, flow.land.wave_distance);
      });
}

}  // namespace

Rivers::Rivers(const Domain& domain, const RiverStart& start, bool is_watched)
    : domain_(domain),
      map_(domain.rivers),
      is_watched_(is_watched),
      rows_(to_device("nijimi::rivers::rows", map_.rows)),
      shapes_(to_device("nijimi::rivers::shapes", map_.shapes)),
      sections_(to_device("nijimi::rivers::sections", map_.sections)),
      pools_(to_device("nijimi::rivers::pools", map_.pools)),
      links_(to_device("nijimi::rivers::links", map_.links)),
      banks_(to_device("nijimi::rivers::banks", map_.banks)),
      pieces_(to_device("nijimi::rivers::bank_pieces", map_.bank_pieces)),
      pool_links_(to_device("nijimi::rivers::pool_links", map_.pool_links)),
      pool_banks_(to_device("nijimi::rivers::pool_banks", map_.pool_banks)),
      node_values_("nijimi::rivers::node_values", domain.problem.nodes.size()),
      rains_("nijimi::rivers::rains", map_.pool_cells.size()),
      added_("nijimi::rivers::added", map_.pools.size()),
      next_velocity_("nijimi::rivers::next_velocity", map_.links.size()),
      next_discharge_("nijimi::rivers::next_discharge", map_.links.size()),
      supply_("nijimi::rivers::supply", map_.pools.size()),
      crossed_("nijimi::rivers::crossed", domain.problem.nodes.size()) {
  const std::vector<double> zeros(map_.pools.size());
  channels_ = {rows_.data(),
               shapes_.data(),
               sections_.data(),
               pools_.data(),
               links_.data(),
               pool_links_.data(),
               node_values_.data(),
               add_array("volume", start.volumes),
               add_array("level", zeros),
               add_array("velocity", start.velocities),
               add_array("discharge", start.discharges)};
  const std::vector<double> by_part(3 * zeros.size());
  maps_ = {add_array("speed", zeros),        add_array("max_depth", zeros),
           add_array("peak_time", zeros),    add_array("arrival", std::vector(zeros.size(), -1.0)),
           add_array("part_speed", by_part), add_array("max_speed", by_part),
           add_array("hazard", by_part),     domain.problem.arrival_depth};
  add_array("spills", std::vector(map_.banks.size(), 0.0));
  spills_ = arrays_.at("river_spills");

  std::vector<int> own;
  for (int bank = 0; bank < std::ssize(map_.banks); ++bank) {
    if (domain.block().contains(map_.banks[bank].cell)) own.push_back(bank);
  }
  own_banks_ = to_device("nijimi::rivers::own_banks", own);
  std::vector<Count> offsets;
  for (const Cell& cell : map_.pool_cells)
    offsets.push_back(domain.block().contains(cell) ? domain.cells.layout().offset(cell) : -1);
  pool_cells_ = to_device("nijimi::rivers::pool_cells", offsets);
  set_time({});
  restart(0);
}

double* Rivers::add_array(const std::string& name, const std::vector<double>& values) {
  return (arrays_["river_" + name] = to_device("nijimi::rivers::" + name, values)).data();
}

void Rivers::restart(double time) {
  change_pools(channels_, std::ssize(pools_), AddedVolume{});
  start_river_maps(channels_, maps_, std::ssize(pools_), time);
  if (is_watched_) levels_ = on_host("river_level");
}

void Rivers::add_water(int pool, double volume) {
  added_on_host_.resize(levels_.size());
  added_on_host_[pool] += volume;
  const Profile storage = map_.storage(pool);
  levels_[pool] = storage.level_holding(storage.at(levels_[pool]).integral + volume);
}

void Rivers::set_time(const Period& step) {
  const FloodCase& problem = domain_.problem;
  for (std::size_t n = 0; n < node_values_.size(); ++n)
    node_values_(n) = problem.nodes[n].value.mean(problem.grid, step);
}

CflLimit Rivers::node_limit(const Period& step) const {
  const FloodCase& problem = domain_.problem;
  CflLimit limit;
  for (int node = 0; node < std::ssize(problem.nodes); ++node) {
    const Profile storage = map_.storage(node);
    const double distance =
        river_cfl * map_.links[map_.pool_links[map_.pools[node].links.first]].length;
    if (problem.nodes[node].kind == RiverNode::Kind::discharge) {
      limit.add(0, node_values_(node) / storage.at(storage.bottom() + 1).width, distance);
    } else if (problem.nodes[node].kind == RiverNode::Kind::level) {
      const double highest =
          node_values_(node) + problem.nodes[node].value.swing(problem.grid, no_side, step);
      limit.add(std::sqrt(gravity * std::max(highest - storage.bottom(), 0.0)), 0, distance);
    }
  }
  return limit;
}

CflLimit Rivers::flow_limit(const SurfaceState& land, const ControlSetting* breaches) const {
  return find_flow_limit({channels_, land, pieces_.data(), breaches}, std::ssize(links_),
                         banks_.data(), own_banks_);
}

void Rivers::exchange(const BankFlow& flow, const CellValues& rain, double dt) {
  const Communicator& ranks = domain_.ranks();
  if (!added_on_host_.empty()) {
    copy_to_device(added_, std::exchange(added_on_host_, {}));
    change_pools(channels_, std::ssize(pools_), AddedVolume{added_.data()});
  }
  if (ranks.count() > 1) fill(spills_, 0.0);
  find_spills(flow, banks_.data(), own_banks_, dt, spills_.data());
  share_entries(ranks, spills_);
  if (rain.by_cell != nullptr) {
    find_rains(pool_cells_, rain.by_cell, rains_.data());
    share_entries(ranks, rains_);
  }
  spill_onto_land(flow.land, banks_.data(), own_banks_, spills_.data(), dt);
  change_pools(channels_, std::ssize(pools_),
               ExchangedVolume{pools_.data(),
                               pool_banks_.data(),
                               spills_.data(),
                               {rain.everywhere, rain.by_cell != nullptr ? rains_.data() : nullptr},
                               Weather::mm_per_hour * flow.land.cell_area,
                               dt});
}

void Rivers::step(const SurfaceState& land, const ControlSetting* breaches, const CellValues& rain,
                  const Period& period) {
  if (map_.links.empty()) return;
  const ProfileRegion region("nijimi::flood::rivers");
  exchange({channels_, land, pieces_.data(), breaches}, rain, period.length());
  find_flows(channels_, period.length(), next_velocity_, next_discharge_, supply_);
  move_water(channels_, maps_, period, supply_, crossed_);
  if (is_watched_) levels_ = on_host("river_level");
}

BoundaryVolumes Rivers::take_volumes() {
  BoundaryVolumes total;
  for (const BoundaryVolumes& node : to_host(crossed_)) total.join(node);
  fill(crossed_, BoundaryVolumes{});
  return total;
}

}  // namespace nijimi::flood
