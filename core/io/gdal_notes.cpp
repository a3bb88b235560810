#include "io/gdal_notes.hpp"

#include <fmt/format.h>

namespace nijimi::io {

void write_gdal_notes(const Path& result, const ResultLayout& layout) {
  if (layout.terrain() == nullptr || layout.dimensions_of(*layout.terrain()) != 2) return;
  const Path path = result.string() + ".aux.xml";
  // One that a GIS has left holds the statistics of an earlier result.
  if (extension_of(result) == ".nc") return remove_file(path);
  const Grid& grid = layout.grid;
  std::string xml = "<PAMDataset>\n";
  for (const ResultField& field : layout.fields) {
    if (layout.dimensions_of(field) != 2) continue;
    xml += fmt::format(R"( <Subdataset name="//{}">
  <PAMDataset>
   <SRS>{}</SRS>
   <GeoTransform>{}, {}, 0, {}, 0, {}</GeoTransform>
  </PAMDataset>
 </Subdataset>
)",
                       field.name, escaped_for_xml(layout.coordinate_system), grid.origin[0],
                       grid.spacing(0), grid.origin[1], grid.spacing(1));
  }
  write_whole(path, xml + "</PAMDataset>\n");
}

}  // namespace nijimi::io
