#pragma once

#include "case/value_reader.hpp"
#include "flood/case.hpp"
#include "io/vector_file.hpp"

namespace nijimi::flood {

// What the parts of a flood's case file are read with.
struct FloodReader {
  ValueReader values;
  FloodCase& problem;
  std::vector<std::string> names;  // that readings have taken

  std::string name(const Entry& entry) { return ValueReader::name(entry["name"], names); }

  // Required, not negative, and the same in all places.
  Value discharge(const Entry& entry) const;

  // [[x, y], ...], or a table with a file and maybe its layer. If `number` is { attribute = ... },
  // each shape has that.
  std::vector<io::Shape> shapes(const Entry& entry, const std::optional<Entry>& number);
  // The same as lines. Their heights are that attribute, or else the file's, or else NaN.
  Lines lines(const Entry& entry, const std::optional<Entry>& height = {});
};

inline constexpr Value::Ceiling roughest{1,
                                         "is above 1, so it is no Manning's n: give 1 / k for "
                                         "Strickler's k, and each land use's n for its code"};

double read_manning(const Entry& entry);

// The items of a list that may be missing.
inline std::vector<Entry> items(const Entry& list) {
  return list ? list.list() : std::vector<Entry>{};
}

// [boundary], [[edge]], [[levee]], [[culvert]] and [[transect]].
void read_structures(const Entry& root, FloodReader& reader);

// [[area]], which changes the terrain that has been read.
void read_areas(const Entry& root, FloodReader& reader);

// None if the entry is a value of another kind.
std::optional<RainFrames> read_rain_frames(const Entry& entry, FloodReader& reader);

// [[node]] and [[reach]].
void read_rivers(const Entry& root, FloodReader& reader);

}  // namespace nijimi::flood
