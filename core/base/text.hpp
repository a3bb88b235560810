#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Numbers and text, without fmt in the header: nvcc compiles files that include this one.
namespace nijimi {

// KEY=VALUE lines, in order.
using Report = std::vector<std::pair<std::string, std::string>>;

std::string brief(double value);  // 6 significant digits, for people
std::string exact(double value);  // 17 significant digits, for programs
std::string bytes_in_words(double bytes);

// Such as "°C" for "degC", and "m³/s" for "m3/s".
std::string unit_in_words(std::string_view unit);
std::string capitalised(std::string text);  // but a symbol, such as u, keeps its case
std::string escaped_for_xml(std::string_view text);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

// Removes the first line from the text, and returns it without its end: LF, CR or both.
std::string_view take_line(std::string_view& text);

// The number that is the whole of the text, blanks aside.
std::optional<double> parse_number(std::string_view text);

// "; did you mean ...?", with the choice that is nearest to the word; empty if none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices);

}  // namespace nijimi
