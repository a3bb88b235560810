#include "io/ascii_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace nijimi::io {
namespace {

// Control characters part words as blanks do, since old programs end a file with one.
std::string_view take_word(std::string_view& line) {
  const auto is_blank = [](unsigned char letter) { return letter <= ' '; };
  const auto first = std::find_if_not(line.begin(), line.end(), is_blank);
  const auto last = std::find_if(first, line.end(), is_blank);
  line = {last, line.end()};
  return {first, last};
}

// GDAL also knows decimal commas, "null" for a gap, and how Windows prints what is not finite.
bool is_grid_value(std::string_view word) {
  if (parse_number(word) || word == "null") return true;
  if (word.ends_with(',')) word.remove_suffix(1);
  std::string number(word);
  std::replace(number.begin(), number.end(), ',', '.');
  if (word.starts_with('-')) word.remove_prefix(1);
  return parse_number(number) || word.starts_with("1.#QNAN") || word.starts_with("1.#IN");
}

// As GDAL tells it from the first row of values.
bool is_header_line(std::string_view line) {
  const std::string start = lower_case(line.substr(0, 5));
  const auto is_letter = [&](int n) { return start[n] >= 'a' && start[n] <= 'z'; };
  return start.size() >= 2 && is_letter(0) && is_letter(1) && !start.starts_with("nan ") &&
         start != "null ";
}

// GDAL passes over other keys, whatever follows them.
bool takes_number(std::string_view key) {
  constexpr std::array keys{"ncols",     "nrows",    "xllcorner", "yllcorner", "xllcenter",
                            "yllcenter", "cellsize", "dx",        "dy",        "nodata_value"};
  return std::ranges::count(keys, lower_case(key)) > 0;
}

}  // namespace

void check_ascii_grid(const Path& path, Count cells) {
  File file(path, File::Mode::read);
  std::string_view text = file.contents();
  Count values = 0;
  for (Count line_number = 1; !text.empty(); ++line_number) {
    const auto require_value = [&](std::string_view word) {
      if (is_grid_value(word)) return;
      throw InputError(fmt::format("{}:{}: '{}' is not a number", path.string(), line_number,
                                   word.substr(0, 40)));
    };
    std::string_view line = take_line(text);
    if (values == 0 && is_header_line(line)) {
      if (takes_number(take_word(line))) require_value(take_word(line));
      continue;
    }
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
      if (values >= cells && !is_grid_value(word)) continue;  // a note at the end does no harm
      require_value(word);
      ++values;
    }
  }
  if (values != cells) {
    throw InputError(
        fmt::format("{} has {} values, but ncols times nrows is {}", path.string(), values, cells));
  }
}

}  // namespace nijimi::io
