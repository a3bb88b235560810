#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace nijimi::io {

struct Zone {
  std::optional<double> offset;  // from UTC, in seconds
  std::string name;              // such as JST, if there is only that

  bool operator==(const Zone&) const = default;
};

struct Date {
  double seconds = 0;  // since 1970, by its own clock
  Zone zone{};

  // Unless both have an offset, they are taken to be on one clock.
  double seconds_after(const Date& other) const {
    const double ahead = zone.offset && other.zone.offset ? *zone.offset - *other.zone.offset : 0;
    return seconds - other.seconds - ahead;
  }
  bool operator==(const Date&) const = default;
};

// Which comes first, where both are numbers and the year comes last.
enum class DayOrder : std::uint8_t { day_first, month_first };

// A day, and optionally a time of day and an offset.
std::optional<Date> parse_date(std::string_view text, DayOrder order);

// Such as 2024-02-28 23:00:00 +09:00, with the offset if it is known.
std::string date_in_words(const Date& date);

// Such as 23:00 or 11:00:00 PM, with or without an offset.
bool is_time_of_day(std::string_view text);

// Of words such as "time (UTC)", "Date Time, GMT+09:00" or "JST".
Zone zone_named_in(const std::string& words);

}  // namespace nijimi::io
