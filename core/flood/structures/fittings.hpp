#pragma once

#include "flood/structures/control.hpp"
#include "flood/surface/watched_cells.hpp"

namespace nijimi::flood {

// Where edges, structures, rivers and gauges meet the surface. Each adds its own as it is set up.
struct Fittings {
  std::vector<Control> controls;  // of this rank's cells
  std::vector<ControlSetting> settings;
  std::vector<Cell> fed_cells;  // that may get water while all round them is dry
  WatchedCells watched;

  explicit Fittings(const Domain& domain) : watched(domain) {}

  int add_setting(const ControlSetting& setting = {}) {
    settings.push_back(setting);
    return static_cast<int>(settings.size()) - 1;
  }
};

// A face of a cell of land, and the sign that its outflow counts with.
struct SignedFace {
  Face face;
  double sign;
};

}  // namespace nijimi::flood
