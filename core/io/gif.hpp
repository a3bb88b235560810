#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "io/file.hpp"

namespace nijimi::io {

struct IndexedImage {
  int width;
  int height;
  std::vector<std::uint8_t> palette;  // red, green and blue of each entry
  std::vector<std::uint8_t> pixels;   // from the top left
};

// Writes an animation that loops, drawing one frame at a time. All frames have one size.
void write_gif(const Path& path, Count frames, const std::function<IndexedImage(Count)>& draw);

}  // namespace nijimi::io
