#pragma once

namespace nijimi::plot {

// How a field is drawn.
enum class Style {
  warm,       // from indigo through red to pale yellow
  layer,      // from pale cyan to navy by the square root, with the relief showing where it is thin
  diverging,  // from blue through white, at 0, to red
  relief,     // lit from the north-west, beneath a layer
};

}  // namespace nijimi::plot
