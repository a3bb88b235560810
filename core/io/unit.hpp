#pragma once

// Units, through UDUNITS-2.

#include <optional>
#include <string>

namespace nijimi::io {

struct Conversion {
  double scale = 1;
  double offset = 0;

  double operator()(double value) const { return value * scale + offset; }
  // To six digits, since files round the size of a foot.
  bool is_like(const Conversion& other) const;
};

// What u is measured in if the case does not say. Kelvin and Celsius are then taken as they are.
inline constexpr const char* unstated_temperature = "that of u, which needs temperature_unit";

bool is_unit(const std::string& text);

// None if `from` is not a unit, or measures something else.
std::optional<Conversion> find_conversion(const std::string& from, const std::string& to);

// For numbers whose file states one unit, and whose case gives another under `key`. Either may be
// empty. Refuses a unit that does not fit, and two that disagree.
Conversion choose_conversion(const std::string& stated, const std::string& given,
                             const std::string& wanted, const std::string& key = "unit");

}  // namespace nijimi::io
