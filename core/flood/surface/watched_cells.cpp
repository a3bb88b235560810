#include "flood/surface/watched_cells.hpp"

namespace nijimi::flood {
namespace {

void pour_watched(const SurfaceState& land, const Array<Count>& offsets, double* volumes) {
  for_each_index(
      "nijimi::flood::pour", std::ssize(offsets), KOKKOS_LAMBDA(Count n) {
        if (offsets(n) >= 0) land.pour(offsets(n), volumes[n]);
        volumes[n] = 0;
      });
}

}  // namespace

int WatchedCells::add(const Cell& cell) {
  const auto [entry, is_new] = indices_.emplace(cell, static_cast<int>(offsets_.size()));
  if (is_new) {
    grounds_.push_back(domain_.problem.ground(cell));
    offsets_.push_back(domain_.block().contains(cell) ? domain_.cells.layout().offset(cell) : -1);
  }
  return entry->second;
}

void WatchedCells::start() {
  offsets_on_device_ = to_device("nijimi::flood::watched_cells", offsets_);
  fetched_ = SharedArray<double>("nijimi::flood::watched_water", 3 * offsets_.size());
  volumes_ = SharedArray<double>("nijimi::flood::poured", offsets_.size());
}

void WatchedCells::fetch(const SurfaceState& land) const {
  const Array<Count> offsets = offsets_on_device_;
  double* const fetched = fetched_.data();
  for_each_index(
      "nijimi::flood::watch", std::ssize(offsets), KOKKOS_LAMBDA(Count n) {
        if (offsets(n) < 0) return;
        const Water<double> water = land.water[offsets(n)];
        fetched[3 * n] = water.depth;
        fetched[3 * n + 1] = water.along;
        fetched[3 * n + 2] = water.across;
      });
}

void WatchedCells::collect() {
  values_.assign(fetched_.data(), fetched_.data() + fetched_.size());
  if (!values_.empty()) domain_.ranks().sum(values_);
}

void WatchedCells::add_water(int index, double volume) {
  double& depth = values_[3 * index];
  depth = std::max(depth + volume / domain_.problem.grid.cell_volume(), 0.0);
  volumes_(index) += volume;
  has_volumes_ = true;
}

void WatchedCells::pour_out(const SurfaceState& land) {
  if (std::exchange(has_volumes_, false)) pour_watched(land, offsets_on_device_, volumes_.data());
}

}  // namespace nijimi::flood
