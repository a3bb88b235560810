#include "io/npy.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <regex>

#include "base/error.hpp"
#include "base/grid.hpp"

namespace nijimi::io {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = 4096;

template <class T>
double decode(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

double decode_half(const char* bytes) {
  const auto bits = static_cast<int>(decode<std::uint16_t>(bytes));
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double size = exponent == 31  ? NAN
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(1024 + fraction, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

using Decoder = double (*)(const char*);

Decoder decoder_for(const std::string& type) {
  const std::map<std::string, Decoder> decoders{
      {"b1", decode<std::uint8_t>},  {"u1", decode<std::uint8_t>},  {"u2", decode<std::uint16_t>},
      {"u4", decode<std::uint32_t>}, {"u8", decode<std::uint64_t>}, {"i1", decode<std::int8_t>},
      {"i2", decode<std::int16_t>},  {"i4", decode<std::int32_t>},  {"i8", decode<std::int64_t>},
      {"f2", decode_half},           {"f4", decode<float>},         {"f8", decode<double>}};
  return decoders.contains(type) ? decoders.at(type) : nullptr;
}

class NpyRaster : public Raster {
 public:
  explicit NpyRaster(const Path& path) : path_(path), file_(path, File::Mode::read) {
    const std::string header = take_header();
    std::smatch type;
    if (std::regex_search(header, type, std::regex(R"('descr'\s*:\s*'([<>|=])(\w\d+)')"))) {
      decode_ = decoder_for(type[2]);
    }
    if (decode_ == nullptr) refuse("does not hold plain real numbers");
    is_big_endian_ = type[1] == ">";
    width_ = type.str(2)[1] - '0';

    read_shape(header);
    const double needed = 1.0 * width_ * cells[0] * cells[1] * cells[2];
    if (needed > static_cast<double>(data_.size())) {
      refuse(fmt::format("is truncated: it has {} of {} bytes of values", data_.size(), needed));
    }
    stride_ = {1, cells[0], Count{cells[0]} * cells[1]};
    if (std::regex_search(header, std::regex(R"('fortran_order'\s*:\s*True)"))) {
      stride_ = {Count{cells[1]} * cells[2], cells[2], 1};
    }
  }

  double at(const Cell& cell) override {
    const char* bytes = data_.data() + width_ * (cell[0] * stride_[0] + cell[1] * stride_[1] +
                                                 cell[2] * stride_[2]);
    if (!is_big_endian_) return decode_(bytes);
    std::array<char, 8> swapped{};
    for (int n = 0; n < std::min(width_, 8); ++n) swapped[n] = bytes[width_ - 1 - n];
    return decode_(swapped.data());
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
    const auto length = static_cast<std::size_t>(is_version_1 ? decode<std::uint16_t>(&all[8])
                                                              : decode<std::uint32_t>(&all[8]));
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
  Decoder decode_ = nullptr;
  int width_ = 0;
  bool is_big_endian_ = false;
  std::array<Count, 3> stride_{};
};

constexpr Count written_header_size = 128;

}  // namespace

std::shared_ptr<Raster> open_npy(const Path& path) { return std::make_shared<NpyRaster>(path); }

void NpyLayout::create(const Path& path) const {
  const std::string description =
      fmt::format("{{'descr': '<f{}', 'fortran_order': False, 'shape': ({},)}}", is_single ? 4 : 8,
                  fmt::join(cells.rend() - dimensions, cells.rend(), ", "));
  constexpr char length = written_header_size - 10;
  File file(path, File::Mode::create);
  file.append(std::string(magic) + std::string{1, 0, length, 0} +
              fmt::format("{:{}}\n", description, length - 1));
  file.truncate(written_header_size + Box{{}, cells}.count() * (is_single ? 4 : 8));
}

void NpyLayout::write(File& file, const Box& box, std::span<const double> values) const {
  std::vector<float> narrowed;
  if (is_single) narrowed.assign(values.begin(), values.end());
  const auto bytes = is_single ? std::as_bytes(std::span(narrowed)) : std::as_bytes(values);
  const Count width = is_single ? 4 : 8;
  const Count row_bytes = box.extent(0) * width;
  visit_cells(layer_at(box, 0), [&](const Cell& row) {
    file.write_at(written_header_size + Box{{}, cells}.position(row) * width,
                  bytes.subspan(box.position(row) * width, row_bytes));
  });
}

}  // namespace nijimi::io
