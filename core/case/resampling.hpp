#pragma once

#include "case/overlay.hpp"

namespace nijimi {

// What a pixel means, given the number that it stores. NaN is no data.
using PixelValue = std::function<double(const Cell& pixel, double stored)>;

// A map's value in each cell of the grid: its mean over the cell's area, or with `is_smooth`, over
// at least a pixel. It is NaN where neither the centre nor half the area has data.
std::function<double(const Cell&)> resampled(std::shared_ptr<io::Raster> map, Overlay overlay,
                                             const Grid& grid, PixelValue value_of, bool is_smooth);

}  // namespace nijimi
