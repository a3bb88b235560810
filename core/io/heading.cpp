#include "io/heading.hpp"

#include <cctype>
#include <regex>
#include <vector>

#include "base/text.hpp"
#include "io/unit.hpp"

namespace nijimi::io {
namespace {

// Round brackets may hold one more pair, as in (mm/(5 min)).
const std::regex& brackets() {
  static const std::regex pattern(R"(\(((?:[^()]|\([^()]*\))*)\)|\[([^\]]*)\]|（(.*?)）)");
  return pattern;
}

std::vector<std::string> in_brackets(const std::string& heading) {
  std::vector<std::string> contents;
  for (std::sregex_iterator found(heading.begin(), heading.end(), brackets()), end; found != end;
       ++found)
    contents.emplace_back(trimmed(found->str(1) + found->str(2) + found->str(3)));
  return contents;
}

std::string with_underscores_as(std::string text, char letter) {
  std::ranges::replace(text, '_', letter);
  return text;
}

}  // namespace

bool names_time(const std::string& heading) {
  const std::string lower = lower_case(heading);
  return lower.starts_with("time") || lower.starts_with("date");
}

bool is_called(const std::string& heading, const std::string& name) {
  const std::string wanted = lower_case(trimmed(name));
  return !wanted.empty() &&
         (lower_case(heading) == wanted ||
          lower_case(trimmed(std::regex_replace(heading, brackets(), ""))) == wanted);
}

std::optional<std::string> time_unit_in(const std::string& heading) {
  for (const std::string& unit : in_brackets(heading)) {
    if (find_conversion(unit, "s")) return unit;
  }
  const std::string words = lower_case(with_underscores_as(heading, ' '));
  if (words == "t" || words == "time") return "s";
  static const std::regex named("(?:(?:elapsed|time|t|in)[ /,]+)*([^ ]+)(?: since .*| elapsed)?");
  std::smatch found;
  if (std::regex_match(words, found, named) && std::isalpha(found.str(1)[0] & 0x7F) != 0 &&
      find_conversion(found[1], "s"))
    return found[1];
  return std::nullopt;
}

std::string epoch_in(const std::string& heading) {
  static const std::regex since(R"( since (\d[^\])]*))", std::regex::icase);
  std::smatch found;
  return std::regex_search(heading, found, since) ? std::string(trimmed(found.str(1))) : "";
}

StatedUnit unit_in(const std::string& heading, const std::string& wanted) {
  const auto bracketed = in_brackets(heading);
  for (const std::string& unit : bracketed) {
    if (find_conversion(unit, wanted)) return {unit};
  }
  if (!bracketed.empty()) return {bracketed.back()};

  std::string last_word;
  for (std::size_t start = 0; start < heading.size(); ++start) {
    const bool starts_word =
        start == 0 || std::string_view(" _,/").find(heading[start - 1]) != std::string_view::npos;
    if (!starts_word || std::isdigit(static_cast<unsigned char>(heading[start])) != 0) continue;
    last_word = heading.substr(start);
    for (const char between : {' ', '/'}) {
      const std::string unit = with_underscores_as(last_word, between);
      if (const auto conversion = find_conversion(unit, wanted))
        return {unit, (unit.size() == 1 || lower_case(unit) == "in") && !conversion->is_like({})};
    }
  }
  // Gauges give a depth for each row, where a rate is wanted.
  const std::string word = lower_case(last_word);
  return {word == "mm" || word == "cm" || word == "inches" ? last_word : ""};
}

}  // namespace nijimi::io
