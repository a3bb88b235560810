#include "case/resampling.hpp"

namespace nijimi {
namespace {

// A file is quick only row by row, but a row of cells may run across many rows of pixels.
class Resampler {
 public:
  Resampler(std::shared_ptr<io::Raster> map, Overlay overlay, const Grid& grid, PixelValue value_of,
            bool is_smooth)
      : map_(std::move(map)),
        overlay_(std::move(overlay)),
        value_of_(std::move(value_of)),
        is_smooth_(is_smooth),
        window_(overlay_.pixels_under(grid.box())) {
    int most_rows = 1;
    for (int j = 0; j < grid.cells[1]; j += 1 + grid.cells[1] / 64) {
      most_rows =
          std::max(most_rows, overlay_.pixels_under(grid.box().with_range(1, j, j + 2)).extent(1));
    }
    kept_rows_ = most_rows + 2;
  }

  double operator()(const Cell& cell) {
    std::vector<Overlay::Share>& shares = shares_.own();
    if (is_smooth_)
      overlay_.find_smooth_shares(cell, shares);
    else
      overlay_.find_shares(cell, shares);
    // From the first value, so that a mean of equal ones is exact.
    double first = NAN;
    double sum = 0;
    double covered = 0;
    for (const auto& [pixel, part] : shares) {
      const double value = value_at(pixel);
      if (std::isnan(value)) continue;
      if (covered == 0) first = value;
      sum += part * (value - first);
      covered += part;
    }
    if (covered < 0.499) {
      const auto centre = overlay_.pixel_at_centre(cell);
      if (!centre || std::isnan(value_at(*centre))) return NAN;
    }
    return first + sum / covered;
  }

 private:
  struct Row {
    int index = -1;
    std::vector<double> stored;
  };

  double value_at(const Cell& pixel) {
    if (!window_.contains(pixel)) return value_of_(pixel, map_->stored(pixel));
    rows_.own().resize(kept_rows_);
    Row& row = rows_.own()[pixel[1] % kept_rows_];
    if (row.index != pixel[1]) {
      row.stored.clear();
      visit_cells(window_.with_range(1, pixel[1], pixel[1] + 1),
                  [&](const Cell& each) { row.stored.push_back(map_->stored(each)); });
      row.index = pixel[1];
    }
    return value_of_(pixel, row.stored[pixel[0] - window_.lo[0]]);
  }

  std::shared_ptr<io::Raster> map_;
  Overlay overlay_;
  PixelValue value_of_;
  bool is_smooth_;
  Box window_;
  int kept_rows_;
  PerThread<std::vector<Row>> rows_;
  PerThread<std::vector<Overlay::Share>> shares_;
};

}  // namespace

std::function<double(const Cell&)> resampled(std::shared_ptr<io::Raster> map, Overlay overlay,
                                             const Grid& grid, PixelValue value_of,
                                             bool is_smooth) {
  const auto resampler = std::make_shared<Resampler>(std::move(map), std::move(overlay), grid,
                                                     std::move(value_of), is_smooth);
  return [resampler](const Cell& cell) { return (*resampler)(cell); };
}

}  // namespace nijimi
