// GDAL's reader takes a word for 0, passes over keys that it does not know, and lets one value too
// many shift all the rest.

#include "io/ascii_grid.hpp"

#include <fmt/format.h>

#include <cctype>
#include <map>

#include "base/error.hpp"
#include "io/coordinate_system.hpp"

namespace nijimi::io {
namespace {

constexpr double default_no_data = -9999;

// Control characters part words as blanks do, since old programs end a file with one.
std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](unsigned char letter) { return letter <= ' '; };
  const auto first = std::find_if_not(text.begin(), text.end(), is_blank);
  const auto last = std::find_if(first, text.end(), is_blank);
  text = {last, text.end()};
  return {first, last};
}

// There are also decimal commas, "null" for a gap, and how Windows prints what is not finite.
std::optional<double> grid_value(std::string_view word) {
  if (const auto number = parse_number(word)) return number;
  if (word.ends_with(',')) word.remove_suffix(1);
  std::string number = lower_case(word);
  std::ranges::replace(number, ',', '.');
  if (word.starts_with('-')) word.remove_prefix(1);
  const bool is_gap = number == "null" || word.starts_with("1.#QNAN") || word.starts_with("1.#IN");
  return is_gap ? NAN : parse_number(number);
}

class AsciiGrid : public Picture {
 public:
  explicit AsciiGrid(const Path& path) : path_(path), file_(path, File::Mode::read) {
    std::string_view text = file_.contents();
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    read_header(text);
    dimensions = 2;
    cells = {count("ncols"), count("nrows"), 1};
    find_rows(text);

    Tags tags;
    const double dx = header_.contains("dx") ? number("dx") : number("cellsize");
    const double dy = header_.contains("dx") ? number("dy") : dx;
    if (!(dx > 0 && dy > 0)) refuse("has cells whose size is not above 0");
    allow_one_of("cellsize", "dx");
    allow_one_of("cellsize", "dy");
    tags.transform = {corner("xll", dx), dx, 0, corner("yll", dy) + dy * cells[1], 0, -dy};
    tags.no_data = header_.contains("nodata_value") ? header_["nodata_value"] : default_no_data;
    if (const auto notes = find_suffixed(path, ".aux.xml")) read_gdal_notes(*notes, tags);
    take_tags(path, tags);
  }

 private:
  struct Row {
    int index = -1;
    std::vector<double> values;
  };

  double pixel(const Cell& place) override {
    Row& row = cached_.own()[place[1] % cached_.own().size()];
    if (row.index != place[1]) {
      row.index = place[1];
      row.values.resize(cells[0]);
      std::string_view text = file_.contents().substr(row_starts_[place[1]]);
      for (double& value : row.values) value = grid_value(take_word(text)).value_or(NAN);
    }
    return row.values[place[0]];
  }

  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(path_.string() + " " + why);
  }

  [[noreturn]] void refuse_word(std::string_view word, const std::string& why) {
    std::string_view before = file_.contents().substr(0, word.data() - file_.contents().data() + 1);
    Count line = 0;
    for (; !before.empty(); take_line(before)) ++line;
    throw InputError(fmt::format("{}:{}: '{}' {}", path_.string(), line, word.substr(0, 40), why));
  }

  void read_header(std::string_view& text) {
    const std::vector<std::string> keys{"ncols",     "nrows",        "xllcorner", "yllcorner",
                                        "xllcenter", "yllcenter",    "cellsize",  "dx",
                                        "dy",        "nodata_value", "byteorder"};
    for (std::string_view rest = text;; text = rest) {
      const std::string_view word = take_word(rest);
      if (word.size() < 2 || std::isalpha(word[0] & 0x7F) == 0 || grid_value(word)) return;
      std::string key = lower_case(word.substr(0, 40));
      if (key.ends_with("centre")) key.replace(key.size() - 2, 2, "er");
      if (key == "nodata") key = "nodata_value";
      if (std::ranges::count(keys, key) == 0) {
        refuse_word(word, "is not a number, nor a key of an ASCII grid" + suggestion(key, keys));
      }
      std::string_view line = take_line(rest);
      const std::string_view given = take_word(line);
      if (key == "byteorder") continue;
      const auto value = grid_value(given);
      if (!value)
        refuse_word(given.empty() ? word : given,
                    given.empty() ? "has no value" : "is not a number");
      if (const auto more = take_word(line); !more.empty())
        refuse_word(more, "follows the value of " + key);
      if (!header_.emplace(key, *value).second) refuse_word(word, "is given twice");
    }
  }

  double number(const std::string& key) const {
    if (!header_.contains(key)) refuse("has no " + key + ", so it is not an ESRI ASCII grid");
    if (!std::isfinite(header_.at(key))) refuse("has no finite " + key);
    return header_.at(key);
  }

  int count(const std::string& key) const {
    const double value = number(key);
    if (value < 1 || value > Grid::most_cells_per_axis || value != std::floor(value))
      refuse(fmt::format("must have a whole {} from 1 to {}", key, Grid::most_cells_per_axis));
    return static_cast<int>(value);
  }

  void allow_one_of(const std::string& key, const std::string& other) const {
    if (header_.contains(key) && header_.contains(other))
      refuse("has both " + key + " and " + other);
  }

  double corner(const std::string& axis, double spacing) const {
    allow_one_of(axis + "corner", axis + "center");
    if (header_.contains(axis + "center")) return number(axis + "center") - spacing / 2;
    const auto is_place = [](const auto& entry) { return entry.first.substr(1, 2) == "ll"; };
    return std::ranges::any_of(header_, is_place) ? number(axis + "corner") : 0;
  }

  void find_rows(std::string_view text) {
    const Count wanted = Box{{}, cells}.count();
    Count values = 0;
    for (auto word = take_word(text); !word.empty(); word = take_word(text)) {
      if (!grid_value(word)) {
        if (values >= wanted) continue;  // a note at the end does no harm
        refuse_word(word, "is not a number");
      }
      if (values++ % cells[0] == 0) row_starts_.push_back(word.data() - file_.contents().data());
    }
    if (values != wanted)
      refuse(fmt::format("has {} values, but ncols times nrows is {}", values, wanted));
  }

  Path path_;
  File file_;
  std::map<std::string, double> header_;
  std::vector<Count> row_starts_;
  PerThread<std::array<Row, 64>> cached_;
};

}  // namespace

std::shared_ptr<Raster> open_ascii_grid(const Path& path) {
  return std::make_shared<AsciiGrid>(path);
}

}  // namespace nijimi::io
