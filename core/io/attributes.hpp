#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace nijimi::io {

// Of a netCDF file or of one of its variables, in order.
using Attributes =
    std::vector<std::pair<std::string, std::variant<std::string, std::vector<double>>>>;

}  // namespace nijimi::io
