#include "io/raw_array.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <map>

namespace nijimi::io {
namespace {

static_assert(std::endian::native == std::endian::little);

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

}  // namespace

NumberFormat::NumberFormat(const std::string& type, bool is_big_endian)
    : decode_(decoder_for(type)),
      width_(is_known() ? type[1] - '0' : 0),
      is_big_endian_(is_big_endian) {}

double NumberFormat::read(std::string_view bytes, Count position) const {
  const char* first = bytes.data() + width_ * position;
  if (!is_big_endian_) return decode_(first);
  std::array<char, 8> swapped{};
  for (int n = 0; n < std::min(width_, 8); ++n) swapped[n] = first[width_ - 1 - n];
  return decode_(swapped.data());
}

void RawArray::write(File& file, const Box& box, std::span<const double> values) const {
  std::vector<float> singles;
  std::vector<std::uint8_t> small;
  if (storage == Storage::singles) singles.assign(values.begin(), values.end());
  if (storage == Storage::bytes) small.assign(values.begin(), values.end());
  const auto given = storage == Storage::singles ? std::as_bytes(std::span(singles))
                     : storage == Storage::bytes ? std::as_bytes(std::span(small))
                                                 : std::as_bytes(values);
  const auto width = static_cast<Count>(storage);
  // Whole rows follow one another in the file, and so do whole planes.
  Count run = box.extent(0);
  for (int axis = 0; axis < 2 && box.extent(axis) == cells[axis]; ++axis)
    run *= box.extent(axis + 1);
  for (Count first = 0; first < box.count(); first += run) {
    file.write_at(start + Box{{}, cells}.position(box.cell_at(first)) * width,
                  given.subspan(first * width, run * width));
  }
}

}  // namespace nijimi::io
