#include "io/date.hpp"

#include <date/date.h>
#include <fmt/format.h>

#include <initializer_list>
#include <regex>
#include <sstream>

#include "base/text.hpp"

namespace nijimi::io {
namespace {

constexpr std::size_t longest_date = 64;

// Reads the first of the formats that the text starts with, and removes it from the text.
template <class Value>
std::optional<Value> take_formatted(std::string_view& text,
                                    std::initializer_list<const char*> formats) {
  for (const char* format : formats) {
    // The mark keeps the stream from ending, so that it can tell how far it has read.
    std::istringstream stream(std::string(text) + '|');
    Value value{};
    if (!(stream >> date::parse(format, value))) continue;
    text = trimmed(text.substr(stream.tellg()));
    return value;
  }
  return std::nullopt;
}

bool take_prefix(std::string_view& text, std::string_view word) {
  if (lower_case(text.substr(0, word.size())) != word) return false;
  text = trimmed(text.substr(word.size()));
  return true;
}

std::optional<date::year_month_day> take_day(std::string_view& text, DayOrder order) {
  using Day = date::year_month_day;
  if (text.find_first_not_of("0123456789") == 4)
    return take_formatted<Day>(text, {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"});
  const auto day = order == DayOrder::day_first
                       ? take_formatted<Day>(text, {"%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"})
                       : take_formatted<Day>(text, {"%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y"});
  return day ? day : take_formatted<Day>(text, {"%d-%b-%Y", "%d %b %Y", "%b %d, %Y", "%b %d %Y"});
}

// Gauges end a day at 24:00.
std::optional<double> take_time_of_day(std::string_view& text) {
  // date.h overflows on seconds that have no digits, or many.
  static const std::regex with_seconds(R"(\s*\d\d?:\d\d?:\d\d?(\D.*)?)");
  const bool has_seconds = std::regex_match(text.begin(), text.end(), with_seconds);
  const auto clock =
      take_formatted<std::chrono::nanoseconds>(text, {has_seconds ? "%H:%M:%S" : "%H:%M"});
  if (!clock) return std::nullopt;
  const double seconds = std::chrono::duration<double>(*clock).count();
  constexpr double noon = 12 * 3600;
  if (seconds > 2 * noon) return std::nullopt;
  if (take_prefix(text, "am")) return std::fmod(seconds, noon);
  return take_prefix(text, "pm") ? std::fmod(seconds, noon) + noon : seconds;
}

std::optional<double> take_offset(std::string_view& text) {
  const bool is_utc =
      take_prefix(text, "z") || take_prefix(text, "utc") || take_prefix(text, "gmt");
  const double sign = take_prefix(text, "+") ? 1 : take_prefix(text, "-") ? -1 : 0;
  if (sign == 0) return is_utc ? std::optional(0.0) : std::nullopt;
  const auto ahead = take_formatted<std::chrono::minutes>(text, {"%H:%M", "%2H%2M", "%H"});
  if (!ahead) text = "?";
  return sign * 60 * static_cast<double>(ahead.value_or(std::chrono::minutes()).count());
}

}  // namespace

std::optional<Date> parse_date(std::string_view text, DayOrder order) {
  if (text.size() > longest_date) return std::nullopt;
  const auto day = take_day(text, order);
  // A year of two digits could be a day.
  if (!day || !day->ok() || day->year() < date::year(1000)) return std::nullopt;
  Date moment{86400.0 * date::sys_days(*day).time_since_epoch().count()};
  if (text.empty()) return moment;
  if (!take_prefix(text, "t")) take_prefix(text, ",");
  const auto clock = take_time_of_day(text);
  moment.seconds += clock.value_or(0);
  moment.zone.offset = take_offset(text);
  return clock && text.empty() ? std::optional(moment) : std::nullopt;
}

std::string date_in_words(const Date& date) {
  const date::sys_time<std::chrono::milliseconds> moment(
      std::chrono::milliseconds(std::llround(1000 * date.seconds)));
  std::string words = date::format("%F %T", moment);
  if (words.ends_with(".000")) words.resize(words.size() - 4);
  if (!date.zone.offset) return words;
  const auto minutes = std::lround(std::abs(*date.zone.offset) / 60);
  return fmt::format("{} {}{:02}:{:02}", words, *date.zone.offset < 0 ? '-' : '+', minutes / 60,
                     minutes % 60);
}

bool is_time_of_day(std::string_view text) {
  if (text.size() > longest_date || !take_time_of_day(text)) return false;
  take_offset(text);
  return text.empty();
}

Zone zone_named_in(const std::string& words) {
  static const std::regex offset(
      R"((?:utc|gmt|^|\(| ) ?(\+|-|−) ?(\d\d?)(?::?(\d\d)|(\.\d+))?(?!\d))", std::regex::icase);
  static const std::regex universal(R"((^|[^a-z])(utc|gmt|z)($|[^a-z]))", std::regex::icase);
  static const std::regex name(R"(\b([A-Z]{1,3}[SDE]T|ME[S]?Z|[A-Z][a-z]+/[A-Z]\w+)\b)");
  std::smatch found;
  if (std::regex_search(words, found, offset)) {
    const auto part = [&](int n) { return parse_number(found.str(n)).value_or(0); };
    return {(found[1] == "+" ? 1 : -1) * 3600 * (part(2) + part(3) / 60 + part(4)), ""};
  }
  if (std::regex_search(words, universal)) return {0.0, ""};
  const bool is_named = std::regex_search(words, found, name) && !found.str(1).starts_with("Date");
  return {std::nullopt, is_named ? found.str(1) : ""};
}

}  // namespace nijimi::io
