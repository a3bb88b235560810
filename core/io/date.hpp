#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace nijimi::io {

struct Date {
  double seconds = 0;            // since 1970, by its own clock
  std::optional<double> offset;  // of that clock from UTC, if it is stated

  bool operator==(const Date&) const = default;
};

// Which comes first, where both are numbers and the year comes last.
enum class DayOrder : std::uint8_t { day_first, month_first };

// A day, and optionally a time of day and an offset.
std::optional<Date> parse_date(std::string_view text, DayOrder order);

// Such as 23:00 or 11:00:00 PM, with or without an offset.
bool is_time_of_day(std::string_view text);

// Of words such as "time (UTC)" or "Date Time, GMT+09:00".
std::optional<double> offset_named_in(const std::string& heading);

}  // namespace nijimi::io
