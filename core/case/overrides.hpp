#pragma once

#include <toml++/toml.h>

#include <string>

namespace nijimi {

// Applies one `--set path=value`. In a path, a list's item goes by its name or its index from 0.
void apply_override(toml::table& root, const std::string& setting);

}  // namespace nijimi
