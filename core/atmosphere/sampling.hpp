#pragma once

// Reads the base state's table at the true heights of a mesh, in kernels.

#include "atmosphere/base_profile.hpp"
#include "atmosphere/storage.hpp"

namespace nijimi::atmosphere {

struct BaseSampler {
  BaseTable table;
  const double* centres;    // ζ, by level
  const double* elevation;  // by column
  double lid;

  NIJIMI_INLINE double jacobian(Offset column) const { return 1 - elevation[column] / lid; }
  NIJIMI_INLINE double height(Offset column, int level) const {
    return elevation[column] + centres[level] * jacobian(column);
  }
  NIJIMI_INLINE BaseAir at(Offset column, int level) const {
    return table.at(height(column, level));
  }
};

// Keeps what a sampler points to on the device.
class DeviceProfile {
 public:
  DeviceProfile(const Grid& grid, const BaseProfile& profile, const double* elevation)
      : rows_(to_device("nijimi::atmosphere::profile", profile.rows())) {
    std::vector<double> centres(grid.cells[grid.vertical()]);
    for (int level = 0; level < std::ssize(centres); ++level)
      centres[level] = grid.height(0, level + 0.5);
    centres_ = to_device("nijimi::atmosphere::centres", centres);
    sampler = {profile.table(), centres_.data(), elevation, grid.lid()};
    sampler.table.rows = rows_.data();
  }

  BaseSampler sampler{};

 private:
  Array<BaseAir> rows_;
  Array<double> centres_;
};

}  // namespace nijimi::atmosphere
