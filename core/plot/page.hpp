#pragma once

// From figures to files.

#include "io/file.hpp"
#include "plot/pen.hpp"

namespace nijimi::plot {

bool is_picture_name(const io::Path& path);
inline bool is_gif(const io::Path& path) { return io::extension_of(path) == ".gif"; }

// Dots for each unit of a figure's length.
inline int density_of(const io::Path& path) { return is_gif(path) ? 1 : 2; }

// A PNG, an SVG or a GIF, by its name. Only a GIF has more than one frame, and its palette suits
// the style. The file appears whole or not at all.
void write_page(const io::Path& path, io::Style style, Count frames,
                const std::function<Figure(Count)>& figure_of);

}  // namespace nijimi::plot
