#pragma once

#include <vector>

#include "grid/geometry.hpp"
#include "io/file.hpp"

namespace nijimi::io {

// The triangles of an STL file, binary or text. There is at least one.
std::vector<std::array<Point, 3>> read_stl(const Path& path);

}  // namespace nijimi::io
