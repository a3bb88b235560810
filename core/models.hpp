#pragma once

// All the models of this build. The list comes from core/CMakeLists.txt.

#include "bench/benchmarks.hpp"
#include "model/model_run.hpp"

namespace nijimi {

// Reads and checks a case file, after applying each `--set` override to it.
std::unique_ptr<ModelCase> read_case(const std::filesystem::path& path,
                                     const std::vector<std::string>& overrides = {});

// The same for text, as if it were the file at `path`.
std::unique_ptr<ModelCase> parse_case(const std::string& text,
                                      const std::filesystem::path& path = "case.toml",
                                      const std::vector<std::string>& overrides = {});

// What comes before the dot in the name of any model's readings.
std::vector<std::string> reading_kinds();

bench::Benchmarks all_benchmarks();

}  // namespace nijimi
