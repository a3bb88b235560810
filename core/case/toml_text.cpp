#include "case/toml_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

namespace nijimi {
namespace {

// Given the place of its first quote.
std::size_t end_of_string(std::string_view text, std::size_t place) {
  const char quote = text[place];
  const std::string mark(text.substr(place, 3) == std::string(3, quote) ? 3 : 1, quote);
  for (place += mark.size(); place < text.size() && !text.substr(place).starts_with(mark); ++place)
    place += quote == '"' && text[place] == '\\' ? 1 : 0;
  // A long string may end in quotes of its own.
  return mark.size() == 3 ? text.find_first_not_of(quote, place) : place + 1;
}

}  // namespace

toml::table parse_toml(std::string_view text, const std::string& source) {
  int parts = 1;
  for (std::size_t place = 0; place < text.size();) {
    const char letter = text[place];
    if (letter == '=' || letter == ',' || letter == '\n') parts = 1;
    if (letter == '.' && ++parts > most_key_parts) {
      throw InputError(fmt::format("{}:{}: a key has at most {} parts, and a formula needs quotes",
                                   source, 1 + std::ranges::count(text.substr(0, place), '\n'),
                                   most_key_parts));
    }
    place = letter == '#'                     ? text.find('\n', place)
            : letter == '"' || letter == '\'' ? end_of_string(text, place)
                                              : place + 1;
  }
  return toml::parse(text);
}

}  // namespace nijimi
