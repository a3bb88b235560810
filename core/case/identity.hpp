#pragma once

// A case's identity is its settings in a canonical form. It says whose a checkpoint is.

#include <string>

namespace nijimi {

// Whether a run that stored one identity can go on as the other, which may end at another time.
bool is_same_problem(const std::string& stored, const std::string& identity, int format_version);

}  // namespace nijimi
