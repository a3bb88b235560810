#pragma once

#include <toml++/toml.h>

namespace nijimi {

// toml++ recurses once for each part of a dotted key, and sets no limit of its own.
inline constexpr int most_key_parts = 16;

// Refuses a key with too many parts, and throws toml::parse_error for what is not TOML.
toml::table parse_toml(std::string_view text, const std::string& source);

}  // namespace nijimi
