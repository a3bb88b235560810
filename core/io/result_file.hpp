#pragma once

#include <string>
#include <vector>

#include "base/grid.hpp"
#include "io/hdf5.hpp"
#include "io/raster.hpp"

namespace nijimi::io {

struct ResultField {
  std::string name;
  std::string units;
  bool has_frames;  // or else one value per cell for the whole run
};

// What a result file holds, with coordinates that netCDF readers find.
struct ResultLayout {
  Grid grid;
  std::string coordinate_system;
  Count frames = 1;
  std::vector<ResultField> fields;  // the first is the one that `compare` reads
  bool is_single = false;
  std::string case_text;
};

bool is_result_name(const Path& path);

// Gives the file its structure and all its disk space. A frame's time is NaN until it is whole.
void create_result_file(const Path& path, const ResultLayout& layout);

void write_field_part(Hdf5File& file, const ResultLayout& layout, int field, Count frame,
                      const Box& box, std::span<const double> values);
void write_frame_time(Hdf5File& file, Count frame, double time);

// The times of the frames that are whole.
std::vector<double> frame_times(const Path& path);

std::shared_ptr<Raster> open_last_frame(const Path& path,
                                        const std::optional<std::string>& quantity);

}  // namespace nijimi::io
