#pragma once

#include "base/sum.hpp"
#include "flood/surface_step.hpp"

namespace nijimi::flood {

// Rain or infiltration, as the case gives it in mm per hour, over this rank's land.
class WeatherRate {
 public:
  // `is_land` has a place for each cell of the block.
  WeatherRate(const Value& value, const Grid& grid, const Layout& layout,
              const std::vector<bool>& is_land, bool has_field)
      : value_(value),
        grid_(grid),
        is_land_(is_land),
        land_cells_(static_cast<double>(std::count(is_land.begin(), is_land.end(), true))) {
    if (has_field) rate_.by_cell = Field<double>("nijimi::flood::rate", layout);
    sample(0);
  }

  void set_time(double time) {
    if (value_.varies_in_time) sample(time);
  }

  const AreaRate& rate() const { return rate_; }
  double highest() const { return highest_; }
  double sum_over_cells() const { return sum_; }

 private:
  void sample(double time) {
    constexpr double metres_per_second = 1e-3 / 3600;
    if (!value_.varies_in_space) {
      highest_ = rate_.everywhere = metres_per_second * value_.at(grid_, {}, {}, time);
      sum_ = highest_ * land_cells_;
      return;
    }
    const Box& block = rate_.by_cell.layout.block;
    CompensatedSum sum;
    highest_ = 0;
    fill_from_host(rate_.by_cell, block, [&](const Cell& cell) {
      const double rate = is_land_[block.position(cell)]
                              ? metres_per_second * value_.in_cell(grid_, cell, time)
                              : 0;
      sum.add(rate);
      highest_ = std::max(highest_, rate);
      return rate;
    });
    sum_ = sum.value();
  }

  const Value& value_;
  const Grid& grid_;
  const std::vector<bool>& is_land_;
  double land_cells_;
  AreaRate rate_;
  double highest_ = 0;
  double sum_ = 0;
};

}  // namespace nijimi::flood
