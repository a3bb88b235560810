#include "io/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

#include "base/error.hpp"
#include "grid/grid.hpp"

namespace nijimi::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = 4096;

class NpyRaster : public Raster {
 public:
  explicit NpyRaster(const Path& path) : path_(path), file_(path, File::Mode::read) {
    const std::string header = take_header();
    std::smatch type;
    if (std::regex_search(header, type, std::regex(R"('descr'\s*:\s*'([<>|=])(\w\d+)')")))
      format_ = NumberFormat(type[2], type[1] == ">");
    if (!format_.is_known()) refuse("does not hold plain real numbers");

    read_shape(header);
    const double needed = 1.0 * format_.width() * cells[0] * cells[1] * cells[2];
    if (needed > static_cast<double>(data_.size())) {
      refuse(fmt::format("is truncated: it has {} of {} bytes of values", data_.size(), needed));
    }
    stride_ = {1, cells[0], Count{cells[0]} * cells[1]};
    if (std::regex_search(header, std::regex(R"('fortran_order'\s*:\s*True)"))) {
      stride_ = {Count{cells[1]} * cells[2], cells[2], 1};
    }
  }

  double stored(const Cell& cell) override {
    return format_.read(data_, cell[0] * stride_[0] + cell[1] * stride_[1] + cell[2] * stride_[2]);
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(path_.string() + " " + why);
  }

  std::string take_header() {
    const std::string_view all = file_.contents();
    if (!all.starts_with(magic)) refuse("is not an npy file");
    if (all.size() < 12) refuse("is truncated");
    const bool is_version_1 = all[6] == 1;
    const std::size_t start = is_version_1 ? 10 : 12;
    const auto length = static_cast<std::size_t>(
        NumberFormat(is_version_1 ? "u2" : "u4", false).read(all.substr(8), 0));
    if (all.size() < start + length) refuse("is truncated");
    data_ = all.substr(start + length);
    return std::string(all.substr(start, std::min(length, longest_header)));
  }

  void read_shape(const std::string& header) {
    std::smatch shape;
    const std::regex pattern(R"('shape'\s*:\s*\(\s*(\d+)L?[ ,]*(\d+)?L?[ ,]*(\d+)?L?[ ,]*\))");
    if (!std::regex_search(header, shape, pattern)) refuse("must have 1, 2 or 3 dimensions");
    for (int group = 3; group >= 1; --group) {
      if (!shape[group].matched) continue;
      const double extent = parse_number(shape.str(group)).value_or(0);
      if (extent < 1) refuse("is empty");
      if (extent > Grid::most_cells_per_axis) refuse("is too long along one axis");
      cells[dimensions++] = static_cast<int>(extent);
    }
  }

  Path path_;
  File file_;
  std::string_view data_;
  NumberFormat format_{"", false};
  std::array<Count, 3> stride_{};
};

constexpr Count written_header_size = 128;

}  // namespace

std::shared_ptr<Raster> open_npy(const Path& path) { return std::make_shared<NpyRaster>(path); }

RawArray npy_array(const Cell& cells, bool is_single) {
  return {written_header_size, cells, storage_for(is_single)};
}

void create_npy(const Path& path, int dimensions, const RawArray& array) {
  const std::string description =
      fmt::format("{{'descr': '<f{}', 'fortran_order': False, 'shape': ({},)}}",
                  static_cast<int>(array.storage),
                  fmt::join(array.cells.rend() - dimensions, array.cells.rend(), ", "));
  constexpr char length = written_header_size - 10;
  File file(path, File::Mode::create);
  file.append(std::string(magic) + std::string{1, 0, length, 0} +
              fmt::format("{:{}}\n", description, length - 1));
  file.truncate(array.start + array.bytes());
}

}  // namespace nijimi::io
