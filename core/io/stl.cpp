#include "io/stl.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"

namespace nijimi::io {
namespace {

using Facets = std::vector<std::array<Point, 3>>;

// A binary file has 80 bytes of title, a count, and a normal, three corners and two spare bytes for
// each triangle. Its title may well begin with "solid", as a text file does.
constexpr std::size_t stl_title_bytes = 80;
constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_facet_bytes = 50;

// The shortest decimal that rounds to it, so that a face drawn at 12.7 meets a box typed as 12.7.
double as_drawn(float number) { return parse_number(fmt::format("{}", number)).value_or(NAN); }

Facets read_binary_facets(std::string_view bytes, const Path& path) {
  std::uint32_t count = 0;
  if (bytes.size() >= stl_header_bytes) std::memcpy(&count, &bytes[stl_title_bytes], sizeof count);
  if (bytes.size() < stl_header_bytes + count * stl_facet_bytes)
    throw InputError(path.string() + " is cut short, or is not an STL file");
  if (bytes.size() >= stl_header_bytes + (count + std::size_t{1}) * stl_facet_bytes)
    throw InputError(path.string() + " is longer than its count of triangles says");
  Facets facets(count);
  for (std::size_t n = 0; n < count; ++n) {
    std::array<float, 12> numbers{};
    std::memcpy(numbers.data(), &bytes[stl_header_bytes + n * stl_facet_bytes], sizeof numbers);
    for (int m = 0; m < 9; ++m) facets[n][m / 3][m % 3] = as_drawn(numbers[3 + m]);
  }
  return facets;
}

std::string_view take_stl_word(std::string_view& line) {
  line = trimmed(line);
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line.remove_prefix(word.size());
  return word;
}

Facets read_text_facets(std::string_view text, const Path& path) {
  Facets facets;
  int corners = 0;
  bool is_open = false;
  for (int number = 1; !text.empty(); ++number) {
    std::string_view line = take_line(text);
    const auto refuse = [&](const char* why) {
      throw InputError(fmt::format("{}:{}: {}", path.string(), number, why));
    };
    const std::string keyword = lower_case(take_stl_word(line));
    if (keyword == "facet" || keyword == "endsolid") is_open = keyword == "facet";
    if (keyword == "endfacet" && std::exchange(corners, 0) != 3)
      refuse("a facet has three vertices");
    if (keyword != "vertex") continue;
    if (corners == 3) refuse("a facet has three vertices");
    if (corners == 0) facets.emplace_back();
    for (double& coordinate : facets.back()[corners++]) {
      std::string word(take_stl_word(line));
      std::ranges::replace(word, ',', '.');
      coordinate = parse_number(word).value_or(NAN);
      if (std::isnan(coordinate)) refuse("a vertex has three numbers");
    }
    if (!trimmed(line).empty()) refuse("a vertex has three numbers");
  }
  if (is_open || corners > 0) throw InputError(path.string() + " is cut short: it has no endsolid");
  return facets;
}

}  // namespace

std::vector<std::array<Point, 3>> read_stl(const Path& path) {
  File file(path, File::Mode::read);
  const std::string_view bytes = file.contents();
  // The highest byte of a binary file's count is under 9 up to 150 million triangles.
  const bool is_binary = bytes.size() >= stl_header_bytes &&
                         static_cast<unsigned char>(bytes[stl_header_bytes - 1]) < '\t';
  Facets facets = is_binary ? read_binary_facets(bytes, path) : read_text_facets(bytes, path);
  if (facets.empty()) throw InputError(path.string() + " has no triangles, or is not an STL file");
  for (const auto& facet : facets) {
    for (const Point& corner : facet) {
      if (!std::isfinite(corner[0] + corner[1] + corner[2]))
        throw InputError(path.string() + " has a vertex that is not finite");
    }
  }
  return facets;
}

}  // namespace nijimi::io
