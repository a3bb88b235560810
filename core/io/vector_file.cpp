#include "io/vector_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include "base/error.hpp"
#include "io/coordinate_system.hpp"
#include "io/gdal_scope.hpp"

namespace nijimi::io {
namespace {

[[noreturn]] void refuse_layer(const Path& path, const std::string& why) {
  throw InputError(fmt::format("cannot read {}: {}", path.string(), why));
}

// Other drivers can follow a file's references to other files.
const char* vector_driver(const Path& path) {
  RegisterOGRGeoPackage();
  RegisterOGRShape();
  RegisterOGRGeoJSON();
  const std::string extension = extension_of(path);
  if (extension == ".gpkg") return "GPKG";
  if (extension == ".shp") return "ESRI Shapefile";
  if (extension == ".geojson" || extension == ".json") return "GeoJSON";
  throw InputError(path.string() + " is not a .gpkg, .shp or .geojson file; ogr2ogr converts it");
}

OGRLayer& chosen_layer(GDALDataset& file, const std::string& name, const Path& path) {
  std::vector<OGRLayer*> layers;
  std::vector<std::string> names;
  for (OGRLayer* layer : file.GetLayers()) {
    if (layer->GetGeomType() == wkbNone) continue;  // a table, such as that of a GIS's styles
    if (lower_case(layer->GetName()) == lower_case(name)) return *layer;
    layers.push_back(layer);
    names.emplace_back(layer->GetName());
  }
  if (name.empty() && layers.size() == 1) return *layers[0];
  if (layers.empty()) refuse_layer(path, "it has no layer of shapes");
  refuse_layer(path, fmt::format("give one of its layers as layer: {}", fmt::join(names, ", ")));
}

int attribute_index(OGRLayer& layer, const std::string& name, const Path& path) {
  const OGRFeatureDefn& fields = *layer.GetLayerDefn();
  if (const int index = fields.GetFieldIndex(name.c_str()); index >= 0) return index;
  std::vector<std::string> names(fields.GetFieldCount());
  for (int n = 0; n < std::ssize(names); ++n) names[n] = fields.GetFieldDefn(n)->GetNameRef();
  refuse_layer(path,
               fmt::format("it has no attribute {} (it has: {})", name, fmt::join(names, ", ")));
}

// Maps that anyone can edit keep their numbers as text.
double attribute_of(const OGRFeature& feature, int index, const Path& path) {
  const OGRFieldDefn& field = *feature.GetFieldDefnRef(index);
  const std::string text = feature.GetFieldAsString(index);
  const double number = field.GetType() == OFTReal && !text.empty()
                            ? feature.GetFieldAsDouble(index)
                            : parse_number(text).value_or(NAN);
  if (!std::isfinite(number)) {
    refuse_layer(path, fmt::format("the {} of feature {} is '{}', which is not a number",
                                   field.GetNameRef(), feature.GetFID(), text.substr(0, 40)));
  }
  return number;
}

std::vector<Point> points_of(const OGRSimpleCurve& curve) {
  std::vector<Point> points(curve.getNumPoints());
  for (int n = 0; n < std::ssize(points); ++n)
    points[n] = {curve.getX(n), curve.getY(n), curve.Is3D() != 0 ? curve.getZ(n) : NAN};
  return points;
}

void add_shapes(const OGRGeometry& geometry, const std::vector<double>& attributes,
                const Path& path, std::vector<Shape>& shapes) {
  const OGRwkbGeometryType type = wkbFlatten(geometry.getGeometryType());
  if (geometry.IsEmpty() != 0) return;
  if (type == wkbLineString) {
    shapes.push_back({{points_of(*geometry.toLineString())}, false, attributes});
  } else if (type == wkbPolygon) {
    Shape& shape = shapes.emplace_back(Shape{{}, true, attributes});
    for (const OGRLinearRing* ring : *geometry.toPolygon()) shape.paths.push_back(points_of(*ring));
  } else if (OGR_GT_IsSubClassOf(type, wkbGeometryCollection) != 0) {
    for (const OGRGeometry* part : *geometry.toGeometryCollection())
      add_shapes(*part, attributes, path, shapes);
  } else {
    refuse_layer(path, fmt::format("it has a {}, which is neither a line nor a polygon",
                                   lower_case(geometry.getGeometryName())));
  }
}

void convert_shapes(const CoordinateSystem& system, const std::string& to, const Path& path,
                    Layer& layer) {
  std::vector<Point> points;
  for (const Shape& shape : layer.shapes) {
    for (const auto& line : shape.paths) points.insert(points.end(), line.begin(), line.end());
  }
  // GeoJSON that names no system counts as degrees, but many a program writes metres in it.
  const auto is_on_globe = [](const Point& point) {
    return std::abs(point[0]) <= 360 && std::abs(point[1]) <= 90;
  };
  if (system.is_in_degrees() && !std::ranges::all_of(points, is_on_globe)) return;
  const bool is_in_feet = !system.is_in_degrees() && system.metres_per_unit() != 1;
  if (to.empty() && is_in_feet)
    refuse_layer(path, "it is not in metres, and the terrain has no coordinate system");
  layer.is_in_degrees = to.empty() && system.is_in_degrees();
  if (!to.empty()) system.reproject(points, CoordinateSystem(to, path));

  // Heights beside feet may be in either unit.
  const auto stated = find_conversion(system.height_unit(), "m");
  const double height_unit = stated ? stated->scale : is_in_feet ? NAN : 1;
  auto next = points.begin();
  for (Shape& shape : layer.shapes) {
    for (auto& line : shape.paths) {
      for (Point& point : line) {
        point = *next++;
        point[2] *= system.is_downward() ? -height_unit : height_unit;
      }
    }
  }
}

}  // namespace

Layer read_layer(const Path& path, const LayerChoice& choice) {
  File(path, File::Mode::read).size();
  const GdalScope gdal;
  const std::array<const char*, 2> drivers{vector_driver(path), nullptr};
  CPLErrorReset();
  const GDALDatasetUniquePtr file(GDALDataset::Open(
      absolute(path).c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, drivers.data()));
  if (!file) refuse_layer(path, CPLGetLastErrorMsg());
  OGRLayer& source = chosen_layer(*file, choice.name, path);
  std::vector<int> fields(choice.attributes.size());
  for (std::size_t n = 0; n < fields.size(); ++n)
    fields[n] = attribute_index(source, choice.attributes[n], path);

  Layer layer;
  for (const auto& feature : source) {
    const OGRGeometry* const geometry = feature->GetGeometryRef();
    // GDAL says nothing of a shape in GeoJSON that it cannot read.
    if ((geometry == nullptr || geometry->IsEmpty() != 0) && EQUAL(drivers[0], "GeoJSON"))
      refuse_layer(path,
                   fmt::format("feature {} has no shape, or a broken one", feature->GetFID()));
    if (geometry == nullptr) continue;
    std::vector<double> attributes(fields.size());
    for (std::size_t n = 0; n < fields.size(); ++n)
      attributes[n] = attribute_of(*feature, fields[n], path);
    const std::unique_ptr<OGRGeometry> straight(geometry->getLinearGeometry());
    if (straight) add_shapes(*straight, attributes, path, layer.shapes);
  }
  if (CPLGetLastErrorType() >= CE_Failure) refuse_layer(path, CPLGetLastErrorMsg());
  if (gdal.has_met_link()) refuse_layer(path, "it links to an address, and nijimi opens none");
  if (layer.shapes.empty()) refuse_layer(path, "it has no line or polygon");

  const OGRSpatialReference* system = source.GetSpatialRef();
  if (system != nullptr && !STARTS_WITH(system->GetName(), "Undefined")) {
    OGRSpatialReference copy(*system);
    convert_shapes(
        CoordinateSystem(wkt_of(OGRSpatialReference::ToHandle(&copy), "FORMAT=WKT2"), path),
        choice.coordinate_system, path, layer);
  }
  const CPLStringList files(file->GetFileList());
  for (int n = 1; n < files.size(); ++n) layer.sidecars.emplace_back(files[n]);
  return layer;
}

}  // namespace nijimi::io
