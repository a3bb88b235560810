#pragma once

#include <memory>

#include "case/case.hpp"
#include "case/resampling.hpp"
#include "case/series_reader.hpp"
#include "io/raster.hpp"

namespace nijimi {

// Reads the entries that need the grid, the run's length or the case's folder, and notes in the
// case which files and series they use.
class ValueReader {
 public:
  ValueReader(const Entry& root, Case& problem, const io::Path& folder)
      : case_(problem), folder_(folder), series_(std::make_shared<SeriesReader>(root, folder)) {}

  // The same reader, but it converts what files hold to this unit.
  ValueReader in(std::string unit) const {
    ValueReader reader = *this;
    reader.unit_ = std::move(unit);
    return reader;
  }

  // The same reader, but it takes this field from a result that has several.
  ValueReader of(std::string quantity) const {
    ValueReader reader = *this;
    reader.quantity_ = std::move(quantity);
    return reader;
  }

  // The same reader, but of heights: a file's coordinate system may give their unit and direction.
  ValueReader heights() const {
    ValueReader reader = in("m");
    reader.reads_heights_ = true;
    return reader;
  }

  // The same reader, but it resamples a map that is on another grid, and looks up `classes`.
  ValueReader with_any_map() const {
    ValueReader reader = *this;
    reader.takes_any_map_ = true;
    return reader;
  }

  enum class Between { linear, held };  // what a series does between its rows

  // A number, a formula, { file = ... } or { series = ... }; 0 if the entry is missing.
  // On a side, a file may have that side's shape instead of the grid's.
  Value value(const Entry& entry, std::optional<int> side = std::nullopt,
              Between between = Between::linear);
  Value fixed_value(const Entry& entry);  // the same at all times
  Value not_negative(const Entry& entry, Between between = Between::linear);

  // Refuses a number or a series that is below the floor now, and anything else when it is met.
  static void set_floor(const Entry& entry, const Value::Floor& floor, Value& value);

  // One number for each of the grid's dimensions.
  Point point(const Entry& entry) const;
  Point point_in_grid(const Entry& entry, const std::string& name) const;

  // A name that is safe in a KEY=VALUE line and a CSV header, and not among those taken.
  static std::string name(const Entry& entry, std::vector<std::string>& taken);

  io::Path path(const Entry& entry) const;
  io::Path input(const Entry& entry);  // the same, noted as one of the case's
  std::shared_ptr<io::Raster> raster(const Entry& entry);

  // Of the file that an entry names. Refuses one that lies outside the grid.
  Overlay overlay(const Entry& entry, const io::Georeference& place, const Cell& pixels) const;

  SeriesReader& clock() const { return *series_; }

 private:
  Value field(const Entry& entry, std::optional<int> side);
  void require_in_line(const Entry& entry, const io::Raster& file,
                       const std::array<int, 3>& axes) const;
  io::Conversion conversion_of(const Entry& entry, const io::Raster& file) const;
  PixelValue numbers_of(const Entry& table, const std::shared_ptr<io::Raster>& file) const;

  Case& case_;
  io::Path folder_;
  std::shared_ptr<SeriesReader> series_;
  std::string quantity_, unit_;
  bool reads_heights_ = false;
  bool takes_any_map_ = false;
};

}  // namespace nijimi
