#pragma once

#include <map>
#include <string>

#include "io/file.hpp"

namespace nijimi::io {

// The results among the KEY=VALUE lines that one run printed: MASS, and any CENTRE and readings.
std::map<std::string, double> read_log(const Path& path);

}  // namespace nijimi::io
