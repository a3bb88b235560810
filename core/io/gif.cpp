#include "io/gif.hpp"

#include <cgif.h>

#include "base/error.hpp"

namespace nijimi::io {

void write_gif(const Path& path, Count frames, const std::function<IndexedImage(Count)>& draw) {
  constexpr int hundredths_per_frame = 10;
  constexpr int hundredths_at_end = 100;
  const AsideGuard guard(path);
  const Path part = aside(path);
  IndexedImage picture = draw(0);
  auto colours = picture.palette;

  CGIF_Config config{};
  config.path = part.c_str();
  config.attrFlags = CGIF_ATTR_IS_ANIMATED;
  config.width = picture.width;
  config.height = picture.height;
  config.pGlobalPalette = colours.data();
  config.numGlobalPaletteEntries = colours.size() / 3;
  CGIF* gif = cgif_newgif(&config);

  for (Count n = 0; gif != nullptr && n < frames; ++n) {
    if (n > 0) picture = draw(n);
    CGIF_FrameConfig frame{};
    frame.pImageData = picture.pixels.data();
    frame.genFlags = CGIF_FRAME_GEN_USE_DIFF_WINDOW;
    frame.delay = n + 1 < frames ? hundredths_per_frame : hundredths_at_end;
    if (cgif_addframe(gif, &frame) != CGIF_OK) break;  // cgif_close reports it
  }
  if (gif == nullptr || cgif_close(gif) != CGIF_OK)
    throw InputError("cannot write " + path.string());
  put_in_place(path);
}

}  // namespace nijimi::io
