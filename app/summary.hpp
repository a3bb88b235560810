#pragma once

// What a person at a terminal is told, after the KEY=VALUE lines.

#include "run/study.hpp"

namespace nijimi::app {

std::string summary_of(const Study& study);

// To four digits, or more where they tell it from others within `spread`; or to its error.
std::string rounded(double value, double spread = 0, double error = 0);

std::string files_in_words(const std::vector<io::Path>& files);

}  // namespace nijimi::app
