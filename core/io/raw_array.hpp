#pragma once

// Numbers that lie one after another in a file.

#include "io/file.hpp"

namespace nijimi::io {

class NumberFormat {
 public:
  // NumPy's name for it, such as "f8" or "u2". It is not known unless it is a plain real number.
  NumberFormat(const std::string& type, bool is_big_endian);

  bool is_known() const { return decode_ != nullptr; }
  int width() const { return width_; }
  double read(std::string_view bytes, Count position) const;

 private:
  double (*decode_)(const char*) = nullptr;
  int width_ = 0;
  bool is_big_endian_;
};

// By the bytes that each number takes.
enum class Storage { bytes = 1, singles = 4, doubles = 8 };
constexpr Storage storage_for(bool is_single) {
  return is_single ? Storage::singles : Storage::doubles;
}

// An array, x fastest, that several ranks can write at once, a box each.
struct RawArray {
  Count start;  // in bytes
  Cell cells;
  Storage storage;

  Count bytes() const { return Box{{}, cells}.count() * static_cast<int>(storage); }
  RawArray frame(Count n) const { return {start + n * bytes(), cells, storage}; }
  void write(File& file, const Box& box, std::span<const double> values) const;
};

}  // namespace nijimi::io
