#pragma once

#include "io/file.hpp"

namespace nijimi::io {

// Refuses an ESRI ASCII grid that does not hold one number for each of its cells. GDAL would read
// a word as 0 and a missing last value as 0, and would let one value too many shift all the rest.
void check_ascii_grid(const Path& path, Count cells);

}  // namespace nijimi::io
