#pragma once

// The part of a result's layout that the CF conventions have no place for, and the way back from a
// file to the whole layout.

#include "io/hdf5.hpp"
#include "io/result_layout.hpp"

namespace nijimi::io {

// With a row for each frame, and a column for each of the layout's readings.
inline constexpr const char* readings_name = "nijimi/readings";

// After the fields have been added.
void add_picture_parts(Hdf5File& file, const ResultLayout& layout);

ResultLayout read_layout(const Path& result);

}  // namespace nijimi::io
