#include "io/coordinate_system.hpp"

#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <cpl_string.h>
#include <fmt/format.h>
#include <ogr_srs_api.h>

#include <numbers>
#include <regex>

#include "base/error.hpp"
#include "base/sum.hpp"
#include "io/gdal_scope.hpp"

namespace nijimi::io {
namespace {

// Continental equal-area maps, such as that of the United States, are within this.
constexpr double most_distortion = 0.02;
constexpr std::size_t longest_system = 100'000;

// GDAL passes over Zunits, which is a name, or how many make a metre.
std::string old_style_height_unit(const CPLStringList& lines) {
  for (int n = 0; n < lines.size(); ++n) {
    const std::string line = lower_case(trimmed(lines[n]));
    if (!line.starts_with("zunits")) continue;
    const std::string unit(trimmed(std::string_view(line).substr(6)));
    if (const auto count = parse_number(unit)) return fmt::format("{} m", 1 / *count);
    return unit == "no" ? "" : unit;
  }
  return "";
}

// The least and most that a metre on the map is on the ground, in any direction from a point.
std::optional<Extremes> ground_lengths(OGRCoordinateTransformationH to_degrees,
                                       OGRSpatialReferenceH ellipsoid, double x, double y) {
  std::array longitude{x, x + 1, x};
  std::array latitude{y, y, y + 1};
  OCTTransform(to_degrees, 3, longitude.data(), latitude.data(), nullptr);
  const double radians = OSRGetAngularUnits(ellipsoid, nullptr);
  const double a = OSRGetSemiMajor(ellipsoid, nullptr);
  const double b = OSRGetSemiMinor(ellipsoid, nullptr);
  std::array<Point, 3> points{};
  for (int n = 0; n < 3; ++n) {
    const double cosine = std::cos(latitude[n] * radians);
    const double sine = std::sin(latitude[n] * radians);
    const double normal = std::hypot(a * cosine, b * sine);
    points[n] = {a * a / normal * cosine * std::cos(longitude[n] * radians),
                 a * a / normal * cosine * std::sin(longitude[n] * radians), b * b / normal * sine};
  }
  // Tissot's indicatrix, from the first fundamental form.
  const auto dot = [&](int m, int n) {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis)
      sum += (points[m][axis] - points[0][axis]) * (points[n][axis] - points[0][axis]);
    return sum;
  };
  const double mean = (dot(1, 1) + dot(2, 2)) / 2;
  const double spread = std::hypot((dot(1, 1) - dot(2, 2)) / 2, dot(1, 2));
  if (!std::isfinite(spread)) return std::nullopt;
  return Extremes{std::sqrt(std::max(mean - spread, 0.0)), std::sqrt(mean + spread)};
}

}  // namespace

CoordinateSystem::CoordinateSystem(const std::string& text, const Path& source)
    : system_(OSRNewSpatialReference(nullptr), OSRDestroySpatialReference) {
  const GdalScope gdal;

  OGRErr status = OGRERR_CORRUPT_DATA;
  std::string copy = text.size() < longest_system ? text : "";
  if (char* wkt = copy.data(); copy.find('[') != std::string::npos) {
    status = OSRImportFromWkt(system_.get(), &wkt);
  } else if (CPLStringList lines(CSLTokenizeString2(wkt, "\r\n", 0)); !lines.empty()) {
    status = OSRImportFromESRI(system_.get(), lines.List());
    height_unit_ = old_style_height_unit(lines);
  }
  if (status != OGRERR_NONE)
    throw InputError("cannot read the coordinate system in " + source.string() +
                     "; save it as WKT");

  const std::string wkt = wkt_of(system_.get(), "FORMAT=WKT2");
  static const std::regex height(
      R"(,(up|down),(?:ORDER\[\d\],)?LENGTHUNIT\["[^"]{0,99}",([\d.eE+-]{1,30}))");
  if (std::smatch found; std::regex_search(wkt, found, height)) {
    is_downward_ = found[1] == "down";
    height_unit_ = found.str(2) + " m";
    OSRDemoteTo2D(system_.get(), nullptr);
  }
  OSRSetAxisMappingStrategy(system_.get(), OAMS_TRADITIONAL_GIS_ORDER);
  horizontal_wkt_ = wkt_of(system_.get(), "FORMAT=WKT1");
  if (horizontal_wkt_.empty()) horizontal_wkt_ = wkt_of(system_.get(), "FORMAT=WKT2");
}

bool CoordinateSystem::is_in_degrees() const { return OSRIsGeographic(system_.get()) != 0; }

double CoordinateSystem::metres_per_unit() const {
  return OSRGetLinearUnits(system_.get(), nullptr);
}

void CoordinateSystem::reproject(std::span<Point> points, const CoordinateSystem& to) const {
  const GdalScope gdal;
  if (OSRIsLocal(system_.get()) != 0 || OSRIsLocal(to.system_.get()) != 0) return;
  const std::shared_ptr<void> conversion(
      OCTNewCoordinateTransformation(system_.get(), to.system_.get()),
      OCTDestroyCoordinateTransformation);
  for (Point& point : points) {
    if (!conversion || OCTTransform(conversion.get(), 1, point.data(), &point[1], nullptr) == 0)
      point[0] = point[1] = INFINITY;
  }
}

std::string CoordinateSystem::fault_over(const Georeference& place, const Cell& cells) const {
  const GdalScope gdal;
  OGRSpatialReferenceH system = system_.get();
  if (is_in_degrees()) return fmt::format("is in degrees{}", reprojection_advice);
  if (char* unit = nullptr; OSRGetLinearUnits(system, &unit) != 1) {
    return fmt::format(
        "has x and y in units of {}{}. That leaves the heights as they are, so if those are in "
        "feet too, add unit = \"ft\" beside file",
        unit, reprojection_advice);
  }
  if (OSRIsProjected(system) == 0) return "";

  const std::shared_ptr<void> ellipsoid(OSRCloneGeogCS(system), OSRDestroySpatialReference);
  OSRSetAxisMappingStrategy(ellipsoid.get(), OAMS_TRADITIONAL_GIS_ORDER);
  const std::shared_ptr<void> to_degrees(OCTNewCoordinateTransformation(system, ellipsoid.get()),
                                         OCTDestroyCoordinateTransformation);
  Extremes lengths;
  for (int n = 0; n < 25; ++n) {
    const auto along = [&](int axis, int quarters) {
      return place.origin[axis] + place.spacing[axis] * cells[axis] * quarters / 4;
    };
    const auto here = to_degrees ? ground_lengths(to_degrees.get(), ellipsoid.get(),
                                                  along(0, n % 5), along(1, n / 5))
                                 : std::nullopt;
    if (!here)
      return fmt::format("lies where its projection has no known scale{}", reprojection_advice);
    lengths.join(*here);
  }
  if (std::max(lengths.max - 1, 1 - lengths.min) <= most_distortion) return "";
  const char* name = OSRGetAttrValue(system, "PROJECTION", 0);
  return fmt::format(
      "is in a projection ({}) whose scale is too far from true: a metre on the map is from {:.3f} "
      "to {:.3f} m on the ground{}",
      name != nullptr ? name : "unnamed", lengths.min, lengths.max, reprojection_advice);
}

void read_gdal_notes(const Path& path, Tags& tags) {
  const GdalScope gdal;
  const CPLXMLTreeCloser tree(CPLParseXMLString(read_text(path).c_str()));
  const CPLXMLNode* notes = CPLGetXMLNode(tree.get(), "=PAMDataset");
  if (notes == nullptr) throw InputError(path.string() + " is not XML that GDAL has written");
  const auto number = [&](const char* name) {
    return parse_number(CPLGetXMLValue(notes, name, ""));
  };
  if (const std::string system = CPLGetXMLValue(notes, "SRS", ""); !system.empty())
    tags.coordinate_system = system;
  tags.unit = CPLGetXMLValue(notes, "PAMRasterBand.UnitType", "");
  tags.unpacked = {number("PAMRasterBand.Scale").value_or(1),
                   number("PAMRasterBand.Offset").value_or(0)};
  if (const auto mark = number("PAMRasterBand.NoDataValue")) tags.no_data = mark;
  tags.add_items([&](const char* name) -> std::string {
    for (const char* place : {"PAMRasterBand.Metadata", "Metadata"}) {
      const CPLXMLNode* items = CPLGetXMLNode(notes, place);
      for (const CPLXMLNode* item = items != nullptr ? items->psChild : nullptr; item != nullptr;
           item = item->psNext) {
        if (EQUAL(CPLGetXMLValue(item, "key", ""), name)) return CPLGetXMLValue(item, nullptr, "");
      }
    }
    return "";
  });
  const CPLStringList terms(CSLTokenizeString2(CPLGetXMLValue(notes, "GeoTransform", ""), ",", 0));
  if (terms.size() != 6) return;
  GeoTransform& transform = tags.transform.emplace();
  for (int n = 0; n < 6; ++n) transform[n] = parse_number(terms[n]).value_or(NAN);
}

}  // namespace nijimi::io
