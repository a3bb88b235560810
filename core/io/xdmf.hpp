#pragma once

#include "io/result_file.hpp"

namespace nijimi::io {

Path xdmf_beside(const Path& result);

// Describes a result file's whole frames to ParaView.
void write_xdmf(const Path& result, const ResultLayout& layout);

}  // namespace nijimi::io
