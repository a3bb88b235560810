#include "io/frames.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "io/result_file.hpp"

namespace nijimi::io {
namespace {

class ResultFrames : public Frames {
 public:
  ResultFrames(const Path& path, const std::string& name) : path_(path), name_(name) {
    const std::vector<std::string> names = field_names(path);
    if (std::ranges::count(names, name) == 0) {
      throw InputError(fmt::format("{} has no field {} (it has: {})", path.string(), name,
                                   fmt::join(names, ", ")));
    }
    const StoredField first(path, name, 0);
    if (first.dimensions > 2) throw InputError(path.string() + " is 3-D, and so no map");
    cells = first.cells;
    place = first.place.value_or(Georeference{});
    unit = first.unit;
    is_result = true;
    time_unit = Hdf5File(path, Hdf5File::Mode::read).text("time", "units");
    if (frame_times(path).empty()) throw InputError(path.string() + " has no whole frame");
    if (first.has_frames()) times = frame_times(path);
  }

  std::vector<double> read(Count frame, const Box& box) const override {
    std::vector<double> values(box.count());
    StoredField(path_, name_, frame).read(box, values);
    return values;
  }

 private:
  Path path_;
  std::string name_;
};

}  // namespace

std::shared_ptr<Frames> open_frames(const Path& path, const std::string& variable) {
  if (!is_result(path)) return open_netcdf(path, variable);
  return std::make_shared<ResultFrames>(path, variable.empty() ? "rainfall" : variable);
}

}  // namespace nijimi::io
