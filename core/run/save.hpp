#pragma once

#include "io/file.hpp"
#include "model/model.hpp"

namespace nijimi {

// Writes the field as npy, inside a ring of zeros that is `ring` cells wide.
void save_field(Model& model, const io::Path& path, int ring = 0);

}  // namespace nijimi
