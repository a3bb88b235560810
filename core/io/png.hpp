#pragma once

#include "io/raster.hpp"

namespace nijimi::io {

// Gives each pixel's grey level, or its index if the image has a palette with colours in it.
std::shared_ptr<Raster> open_png(const Path& path);

}  // namespace nijimi::io
