#pragma once

#include "io/file.hpp"
#include "io/result_layout.hpp"

namespace nijimi::io {

// Unless a result's name ends in .nc, GDAL opens it as bare HDF5, and sees no coordinates. This
// puts NAME.aux.xml beside one that has a terrain, to say where its maps lie.
void write_gdal_notes(const Path& result, const ResultLayout& layout);

}  // namespace nijimi::io
