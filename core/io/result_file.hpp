#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "io/raster.hpp"
#include "io/result_layout.hpp"

namespace nijimi::io {

// Of a grid over terrain: the x, y and z of each cell's corners. In x–z, it is one cell thick.
inline constexpr const char* corners_name = "nijimi/corners";
Cell corner_counts(const Grid& grid);

bool is_result_name(const Path& path);

// Whether nijimi wrote it. Other programs' netCDF files have such names too.
bool is_result(const Path& path);

// Gives the file its structure and all its disk space. A frame's time is NaN until it is whole.
void create_result_file(const Path& path, const ResultLayout& layout,
                        const std::function<void(Hdf5File&)>& annotate);

// Fills in a result file's values. Several ranks may, at once.
class ResultValues {
 public:
  ResultValues(const Path& path, const ResultLayout& layout);

  void write(const std::string& field, Count frame, const Box& box, std::span<const double> values);
  void write_readings(Count frame, std::span<const double> values);
  void write_time(Count frame, double time);
  void sync() { file_.sync(); }

 private:
  File file_;
  std::map<std::string, std::pair<RawArray, bool>> fields_;  // and whether each has frames
  RawArray times_{}, readings_{};
};

// The first frames, whose times are given, and the fields that have no frames.
void copy_frames(const Path& from, const Path& to, const ResultLayout& layout,
                 std::span<const double> times);

// The times of the frames that are whole.
std::vector<double> frame_times(const Path& path);

// A row for each of the first frames.
std::vector<double> stored_readings(const Path& path, Count frames);

std::vector<std::string> field_names(const Path& path);

// One frame of a field, or the whole of a field that has no frames.
class StoredField : public Raster {
 public:
  StoredField(const Path& path, std::string name, Count frame);

  bool has_frames() const { return frame_.has_value(); }
  void read(const Box& box, std::span<double> values) const;
  double stored(const Cell& cell) override;

 private:
  void read_place();

  Hdf5File file_;
  std::string name_;
  std::optional<Count> frame_;
  PerThread<LoadedCells> loaded_;
};

std::shared_ptr<Raster> open_last_frame(const Path& path,
                                        const std::optional<std::string>& quantity);

}  // namespace nijimi::io
