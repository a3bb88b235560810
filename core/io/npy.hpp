#pragma once

#include "io/raster.hpp"
#include "io/raw_array.hpp"

namespace nijimi::io {

// Reads either order, either byte order, and booleans, integers and floats of any usual width.
std::shared_ptr<Raster> open_npy(const Path& path);

RawArray npy_array(const Cell& cells, bool is_single);

// Leaves the values zero.
void create_npy(const Path& path, int dimensions, const RawArray& array);

}  // namespace nijimi::io
