#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <numeric>

namespace nijimi {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t n = 1; n < row.size(); ++n) {
      const std::size_t replace = diagonal + (letter == to[n - 1] ? 0 : 1);
      diagonal = std::exchange(row[n], std::min({replace, row[n] + 1, row[n - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string brief(double value) { return fmt::format("{:.6g}", value); }
std::string exact(double value) { return fmt::format("{:.17g}", value); }

std::string bytes_in_words(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

std::string unit_in_words(std::string_view unit) {
  if (unit == "degC") return "°C";
  std::string words;
  for (const char letter : unit == "W m-2" ? "W/m2" : unit)
    words += letter == '2' ? "²" : letter == '3' ? "³" : std::string{letter};
  return words;
}

std::string capitalised(std::string text) {
  if (text.size() > 1 && text[1] != ' ')
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string escaped_for_xml(std::string_view text) {
  std::string xml;
  for (const char letter : text) {
    xml += letter == '&'   ? "&amp;"
           : letter == '<' ? "&lt;"
           : letter == '>' ? "&gt;"
                           : std::string{letter};
  }
  return xml;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::transform(lower.begin(), lower.end(), lower.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  return lower;
}

std::string_view take_line(std::string_view& text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
  return line;
}

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& choices) {
  const std::string lower = lower_case(word);
  const auto distance = [&](const std::string& spelt) -> std::size_t {
    const std::string choice = lower_case(spelt);
    const std::size_t edits = edit_distance(lower, choice);
    const bool is_abridged = std::min(lower.size(), choice.size()) > 3 &&
                             (choice.starts_with(lower) || lower.starts_with(choice));
    const bool is_shuffled = edits == 2 && std::ranges::is_permutation(lower, choice);
    return is_abridged || is_shuffled ? std::min<std::size_t>(edits, 1) : edits;
  };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (nearest == choices.end() || distance(*nearest) > (lower.size() + 1) / 4) return "";
  return "; did you mean " + *nearest + "?";
}

}  // namespace nijimi
