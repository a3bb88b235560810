#include "flood/surface/surface.hpp"

#include "flood/surface/banks.hpp"
#include "flood/surface/cell_fields.hpp"

namespace nijimi::flood {
namespace {

void start_maps(const SurfaceState& land, const FloodMaps& maps, Count cells,
                double arrival_depth) {
  for_each_index(
      "nijimi::flood::start_maps", cells, KOKKOS_LAMBDA(Count cell) {
        const auto [depth, u, v] = land.water[cell];
        const double speed = std::sqrt(u * u + v * v);
        maps.max_depth.set(cell, depth);
        maps.max_speed.set(cell, depth >= arrival_depth ? speed : 0);
        maps.hazard.set(cell, depth >= arrival_depth ? depth * speed : 0);
        maps.arrival.set(cell, depth >= arrival_depth ? 0 : -1);
      });
}

void mark_friction(const Terrain& terrain, double cell_width, std::int32_t* marks) {
  for_each_cell(
      "nijimi::flood::mark_friction", terrain.layout.block, KOKKOS_LAMBDA(int i, int j, int /*k*/) {
        const Count cell = terrain.layout.offset(i, j);
        if (terrain.ground[cell] >= wall_height) return;
        const double manning = terrain.manning_of(cell);
        marks[cell] |=
            Marks::of_friction(static_cast<float>(gravity * manning * manning * cell_width)).word;
      });
}

template <int Order, class Real>
double find_fastest_wave(const SurfaceState& land) {
  return reduce_cells<StageTotals>(
             "nijimi::flood::fastest_wave", land.terrain.layout.block,
             KOKKOS_LAMBDA(int i, int j, int /*k*/, StageTotals& total) {
               const auto [depth, u, v] = land.water[land.terrain.layout.offset(i, j)];
               const Water<Real> stored{static_cast<Real>(depth), static_cast<Real>(u),
                                        static_cast<Real>(v)};
               total.join({wave_speed<Order>(stored), 0});
             })
      .fastest_wave;
}

// Joins the totals of the tiles that took the step, and decides which take the next.
StageTotals review_tiles(const Tiles& tiles) {
  return reduce_indices<StageTotals>(
      "nijimi::flood::totals", tiles.places.count(),
      KOKKOS_LAMBDA(Count tile, StageTotals & total) {
        if (tiles.is_awake(tile)) total.join(tiles.totals[tile].step);
        std::int8_t& awake_for = tiles.awake_for[tile];
        if (awake_for == Tiles::without_land || awake_for == Tiles::always_awake) return;
        const Box near =
            Box::around(tiles.places.cell_at(tile)).grown({1, 1, 0}).clipped(tiles.places);
        bool is_near_water = false;
        for (int j = near.lo[1]; j < near.hi[1]; ++j) {
          for (int i = near.lo[0]; i < near.hi[0]; ++i)
            is_near_water |= tiles.totals[tiles.places.position({i, j, 0})].was_wet;
        }
        awake_for = static_cast<std::int8_t>(is_near_water ? Tiles::steps_awake
                                                           : std::max(awake_for - 1, 0));
      });
}

// Tall tiles repeat the least work, but a GPU needs some thousands to be busy.
int tile_height(const Domain& domain, const Method& method) {
  if (NIJIMI_ON_HOST) return 32;
  if (!NIJIMI_ON_CUDA || !method.is_tuned) return 2;  // a thread takes a whole tile
  const Count tiles_of_one_row = domain.cells.stored_cells() / Tiles::width;
  return static_cast<int>(std::clamp<Count>(tiles_of_one_row / 8192, 2, 32));
}

}  // namespace

double Surface::bytes_per_cell(bool is_single) {
  return 10.0 * (is_single ? sizeof(float) : sizeof(double)) + sizeof(double) + sizeof(Marks);
}

Surface::Surface(const Domain& domain, const Method& method)
    : domain_(domain),
      method_(method),
      halo_(domain.ranks(), domain.cells.halo_links()),
      strips_(to_device("nijimi::flood::strips", domain.cells.strips())),
      ground_(uninitialised_array<double>("nijimi::flood::ground", domain.cells.stored_cells())),

      marks_(zeroed_array<std::int32_t>("nijimi::flood::marks", std::ssize(ground_))) {
  const FloodCase& problem = domain.problem;
  const Grid& grid = problem.grid;
  const auto water = [&] {
    return WaterFields{allocate("nijimi::flood::depth"), allocate("nijimi::flood::u"),
                       allocate("nijimi::flood::v")};
  };

  state_ = {{domain.cells.layout(), ground_.data(), static_cast<float>(problem.manning.constant),
             nullptr, marks_.data(), nullptr},
            water(),
            grid.cell_volume(),
            domain.wave_distance()};
  state_.terrain.layout.strips = strips_.data();
  next_ = water();
  maps_ = {allocate("nijimi::flood::max_depth"), allocate("nijimi::flood::max_speed"),
           allocate("nijimi::flood::hazard"), allocate("nijimi::flood::arrival")};

  set_ground();
  if (problem.manning.varies_in_space) {
    manning_ = zeroed_array<float>("nijimi::flood::manning", std::ssize(ground_));
    state_.terrain.manning = manning_.data();
    set_cells({manning_.data(), true}, problem.manning, Setting::on_land, domain, state_);
  }
  mark_friction(state_.terrain,
                grid.dimensions == 1 ? grid.spacing(0) : std::sqrt(grid.cell_volume()),
                marks_.data());
  set_initial_water();

  const Box& block = domain.block();
  tiles_ = {block, tile_height(domain, method), {}, nullptr, nullptr, true};
  tiles_.places = tiles_.places_over(block);
  awake_for_ = Array<std::int8_t>("nijimi::flood::awake_tiles", tiles_.places.count());
  tile_totals_ = zeroed_array<TileTotals>("nijimi::flood::tile_totals", tiles_.places.count());
  tiles_.awake_for = awake_for_.data();
  tiles_.totals = tile_totals_.data();
  awake_at_start_.assign(tiles_.places.count(), Tiles::without_land);
  for (int j = block.lo[1]; j < block.hi[1]; ++j) {
    for (int i = block.lo[0]; i < block.hi[0]; i += SparseLayout::strip) {
      if (!domain.cells.layout().stores(i, j)) continue;
      visit_cells(tiles_.places_over({{i, j, 0}, {i + SparseLayout::strip, j + 1, 1}}),
                  [&](const Cell& place) {
                    awake_at_start_[tiles_.places.position(place)] = Tiles::steps_awake;
                  });
    }
  }
  // Water may come from another rank at any time.
  for (int side = 0; side < 4; ++side) {
    const Box beyond = layer_at(block, side).moved(across({}, side)).clipped(grid.box());
    visit_cells(beyond, [&](const Cell& cell) { keep_awake(cell); });
  }
}

Reals Surface::allocate(const char* label) {
  if (method_.is_single)
    return {singles_.emplace_back(zeroed_array<float>(label, std::ssize(ground_))).data(), true};
  return {doubles_.emplace_back(zeroed_array<double>(label, std::ssize(ground_))).data(), false};
}

void Surface::set_ground() {
  fill(ground_, double{wall_height});
  set_cells(ground(), domain_.problem.elevation, Setting::ground, domain_, state_);
  std::vector<Count> channel;
  for (const auto& [position, part] : domain_.rivers.channel) {
    const Cell cell = domain_.problem.grid.box().cell_at(position);
    if (domain_.block().contains(cell) && domain_.cells.counts(cell))
      channel.push_back(domain_.cells.layout().offset(cell));
  }
  put(std::vector(channel.size(), channel_height), channel, ground_);
  halo_.run(ground_);
  mark_banks(state_.terrain, marks_.data());
}

void Surface::set_initial_water() {
  const FloodCase& problem = domain_.problem;
  if (problem.initial_is_level || !problem.initial.is_zero()) {
    set_cells(state_.water.depth, problem.initial,
              problem.initial_is_level ? Setting::depth_to_level : Setting::on_land, domain_,
              state_);
  }
  for (int axis = 0; axis < 2; ++axis) {
    if (problem.initial_velocity[axis].is_zero()) continue;
    set_cells(axis == 0 ? state_.water.u : state_.water.v, problem.initial_velocity[axis],
              Setting::in_moving_water, domain_, state_);
  }
  start_maps(state_, maps_, std::ssize(ground_),
             method_.is_single ? static_cast<float>(problem.arrival_depth) : problem.arrival_depth);
}

void Surface::set_controls(const std::vector<Cell>& cells, const std::vector<std::uint8_t>& sides) {
  std::vector<Count> offsets;
  std::vector<int> slots;
  for (const Cell& cell : cells) {
    slots.push_back(static_cast<int>(offsets.size()));
    offsets.push_back(domain_.cells.layout().offset(cell));
  }
  if (!cells.empty()) {
    control_slots_ = uninitialised_array<int>("nijimi::flood::control_slots", std::ssize(ground_));
    state_.terrain.control_slots = control_slots_.data();
    put(slots, offsets, control_slots_);
    std::vector<std::int32_t> marks = pick(marks_, offsets);
    for (std::size_t n = 0; n < marks.size(); ++n) marks[n] |= sides[n];
    put(marks, offsets, marks_);
  }
  halo_.run(marks_);
}

void Surface::keep_awake(const Cell& cell) {
  constexpr int reach = 2;  // of water, in a step
  visit_cells(tiles_.places_over(Box::around(cell).grown({reach, reach, 0})),
              [&](const Cell& place) {
                std::int8_t& awake = awake_at_start_[tiles_.places.position(place)];
                if (awake != Tiles::without_land) awake = Tiles::always_awake;
              });
}

void Surface::restart() {
  copy_to_device(awake_for_, awake_at_start_);
  const bool is_first = domain_.problem.order == 1;
  const auto find = method_.is_single
                        ? (is_first ? find_fastest_wave<1, float> : find_fastest_wave<2, float>)
                        : (is_first ? find_fastest_wave<1, double> : find_fastest_wave<2, double>);
  fastest_wave_ = find(state_);
}

void Surface::fill_halo(const WaterFields& water) const {
  if (domain_.ranks().count() == 1) return;
  if (method_.is_single)
    halo_.run<float>(std::array{water.depth.as<float>(), water.u.as<float>(), water.v.as<float>()},
                     [] {});
  else
    halo_.run<double>(
        std::array{water.depth.as<double>(), water.u.as<double>(), water.v.as<double>()}, [] {});
}

double Surface::end_step() {
  const StageTotals totals = review_tiles(tiles_);
  fastest_wave_ = totals.fastest_wave;
  return totals.soaked;
}

}  // namespace nijimi::flood
