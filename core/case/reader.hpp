#pragma once

#include "case/case.hpp"

namespace nijimi {

// Reads and checks a case file, after applying each `--set` override to it.
Case read_case(const std::filesystem::path& path, const std::vector<std::string>& overrides = {});

// The same for text, as if it were the file at `path`.
Case parse_case(const std::string& text, const std::filesystem::path& path = "case.toml",
                const std::vector<std::string>& overrides = {});

}  // namespace nijimi
