#pragma once

#include "io/raster.hpp"

namespace nijimi::io {

// An ESRI ASCII grid, which must hold one number for each of its cells.
std::shared_ptr<Raster> open_ascii_grid(const Path& path);

}  // namespace nijimi::io
