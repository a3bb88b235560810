#pragma once

// What the heading of a column says.

#include <optional>
#include <string>

namespace nijimi::io {

// Whether it starts with "time" or "date".
bool names_time(const std::string& heading);

// Whether a name is that of the heading, in any letter case, with or without its brackets.
bool is_called(const std::string& heading, const std::string& name);

// Such as "min". It is "s" for a plain t or time, and none if the heading is not understood.
std::optional<std::string> time_unit_in(const std::string& heading);

// In "hours since 2024-01-01", the date. Otherwise empty.
std::string epoch_in(const std::string& heading);

struct StatedUnit {
  std::string unit;          // empty if there is none
  bool is_doubtful = false;  // it may be part of a name, as in "sensor F"
};

// What is in brackets, or else words that fit the wanted unit, or else that look like another.
StatedUnit unit_in(const std::string& heading, const std::string& wanted);

}  // namespace nijimi::io
