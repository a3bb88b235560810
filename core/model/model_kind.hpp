#pragma once

#include "model/model_run.hpp"

namespace nijimi {

class Entry;

// What a model's folder offers the rest of nijimi, from a function kind() in its kind.hpp.
struct ModelKind {
  std::string name;  // as the key `model` gives it
  std::unique_ptr<ModelCase> (*read)(const Entry& root, const std::filesystem::path& folder);
  std::vector<std::string> reading_kinds;  // what comes before the dot in its readings' names
  std::string telltale_key{};              // gives away a case that lacks its `model`
};

}  // namespace nijimi
