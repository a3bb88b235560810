#include "io/xdmf.hpp"

#include <fmt/format.h>

namespace nijimi::io {
namespace {

std::string escaped(const std::string& text) {
  std::string xml;
  for (const char letter : text) {
    xml += letter == '&'   ? "&amp;"
           : letter == '<' ? "&lt;"
           : letter == '>' ? "&gt;"
                           : std::string{letter};
  }
  return xml;
}

// Always a 3-D mesh, one cell thick where need be: ParaView lays a 2-D one in the y-z plane.
constexpr std::string_view frame_pattern = R"(   <Grid GridType="Uniform">
    <Time Value="{time}"/>
    <Topology TopologyType="3DCoRectMesh" Dimensions="{corners}"/>
    <Geometry GeometryType="ORIGIN_DXDYDZ">
     <DataItem Format="XML" Dimensions="3" DataType="Float" Precision="8">{origin}</DataItem>
     <DataItem Format="XML" Dimensions="3" DataType="Float" Precision="8">{spacing}</DataItem>
    </Geometry>
)";

constexpr std::string_view field_pattern = R"(    <Attribute Name="{field}" Center="Cell">
     <DataItem ItemType="HyperSlab" Dimensions="{cells}">
      <DataItem Format="XML" Dimensions="3 {rank}" NumberType="Int">{start} {stride} {count}</DataItem>
      <DataItem Format="HDF" DataType="Float" Precision="{bytes}" Dimensions="{shape}">{file}:/{field}</DataItem>
     </DataItem>
    </Attribute>
)";

template <class Numbers>
std::string spaced(const Numbers& numbers) {
  return fmt::format("{}", fmt::join(numbers, " "));
}

std::string describe_field(const Path& result, const ResultLayout& layout, const ResultField& field,
                           Count frame) {
  using namespace fmt::literals;
  auto shape = file_order(layout.grid.cells, layout.grid.dimensions);
  auto count = shape;
  std::vector<Count> start(shape.size());
  if (field.has_frames) {
    shape.insert(shape.begin(), layout.frames);
    count.insert(count.begin(), 1);
    start.insert(start.begin(), frame);
  }
  return fmt::format(field_pattern, "field"_a = field.name,
                     "cells"_a = spaced(file_order(layout.grid.cells, 3)), "rank"_a = shape.size(),
                     "start"_a = spaced(start), "stride"_a = spaced(std::vector(shape.size(), 1)),
                     "count"_a = spaced(count), "shape"_a = spaced(shape),
                     "bytes"_a = layout.is_single ? 4 : 8,
                     "file"_a = escaped(result.filename().string()));
}

}  // namespace

Path xdmf_beside(const Path& result) { return Path(result).replace_extension(".xdmf"); }

void write_xdmf(const Path& result, const ResultLayout& layout) {
  using namespace fmt::literals;
  const Grid& grid = layout.grid;
  const int dimensions = grid.dimensions;
  const auto thickness = [&](int axis) { return grid.spacing(axis < dimensions ? axis : 0); };

  std::string xml = R"(<?xml version="1.0"?>
<Xdmf Version="2.0">
 <Domain>
  <Grid GridType="Collection" CollectionType="Temporal">
)";
  Count frame = 0;
  for (const double time : frame_times(result)) {
    xml += fmt::format(
        frame_pattern, "time"_a = time,
        "corners"_a = spaced(std::array{grid.cells[2] + 1, grid.cells[1] + 1, grid.cells[0] + 1}),
        "origin"_a = spaced(std::array{grid.origin[2], grid.origin[1], grid.origin[0]}),
        "spacing"_a = spaced(std::array{thickness(2), thickness(1), thickness(0)}));
    for (const ResultField& field : layout.fields)
      xml += describe_field(result, layout, field, frame);
    xml += "   </Grid>\n";
    ++frame;
  }
  write_whole(xdmf_beside(result), xml + "  </Grid>\n </Domain>\n</Xdmf>\n");
}

}  // namespace nijimi::io
