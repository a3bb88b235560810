#include "io/xdmf.hpp"

#include "io/cf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace nijimi::io {
namespace {

constexpr std::string_view opening = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
 <Domain>
  <Grid GridType="Collection" CollectionType="Temporal">
)";
constexpr std::string_view closing = "  </Grid>\n </Domain>\n</Xdmf>\n";

// Always a 3-D mesh, one cell thick where need be: ParaView lays a 2-D one in the y-z plane.
constexpr std::string_view frame_pattern = R"(   <Grid GridType="Uniform">
    <Time Value="{time}"/>
    <Topology TopologyType="3DCoRectMesh" Dimensions="{corners}"/>
    <Geometry GeometryType="ORIGIN_DXDYDZ">
     <DataItem Format="XML" Dimensions="3" DataType="Float" Precision="8">{origin}</DataItem>
     <DataItem Format="XML" Dimensions="3" DataType="Float" Precision="8">{spacing}</DataItem>
    </Geometry>
)";

constexpr std::string_view graded_frame_pattern = R"(   <Grid GridType="Uniform">
    <Time Value="{time}"/>
    <Topology TopologyType="3DRectMesh" Dimensions="{corners}"/>
    <Geometry GeometryType="VXVYVZ">
{faces}    </Geometry>
)";

constexpr std::string_view terrain_frame_pattern = R"(   <Grid GridType="Uniform">
    <Time Value="{time}"/>
    <Topology TopologyType="3DSMesh" Dimensions="{corners}"/>
    <Geometry GeometryType="XYZ">
     <DataItem Format="HDF" Dimensions="{corners} 3" DataType="Float" Precision="8">{points}</DataItem>
    </Geometry>
)";

constexpr std::string_view faces_pattern =
    R"(     <DataItem Format="{}" Dimensions="{}" DataType="Float" Precision="8">{}</DataItem>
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

// They trim blanks and all that is not ASCII from a name's start, and split it at its first colon.
std::string name_for_readers(const Path& result) {
  const std::string name = result.filename().string();
  if (name.find(':') != std::string::npos) return "FILE:./" + name;
  return static_cast<signed char>(name[0]) > ' ' ? name : "./" + name;
}

std::string describe_field(const Path& result, const ResultLayout& layout, const ResultField& field,
                           Count frame) {
  using namespace fmt::literals;
  auto shape = file_order(layout.grid.cells, layout.grid.dimensions);
  const auto [x, y, z] = corner_counts(layout.grid);
  auto count = shape;
  std::vector<Count> start(shape.size());
  if (field.has_frames) {
    shape.insert(shape.begin(), layout.frames);
    count.insert(count.begin(), 1);
    start.insert(start.begin(), frame);
  }
  return fmt::format(field_pattern, "field"_a = field.name,
                     "cells"_a = spaced(std::array{z - 1, y - 1, x - 1}), "rank"_a = shape.size(),
                     "start"_a = spaced(start), "stride"_a = spaced(std::vector(shape.size(), 1)),
                     "count"_a = spaced(count), "shape"_a = spaced(shape),
                     "bytes"_a = layout.is_single ? 4 : 8,
                     "file"_a = escaped_for_xml(name_for_readers(result)));
}

}  // namespace

Path xdmf_beside(const Path& result) { return Path(result).replace_extension(".xdmf"); }

std::string XdmfFile::describe_frame(Count frame, double time) const {
  using namespace fmt::literals;
  const Grid& grid = layout_.grid;
  const std::string file = escaped_for_xml(name_for_readers(result_)) + ":/";
  const std::string corners = spaced(file_order(corner_counts(grid), 3));
  // The grid's axes that run along x, y and z.
  const Cell axes = grid.has_height && grid.dimensions == 2 ? Cell{0, 2, 1} : Cell{0, 1, 2};
  const auto thickness = [&](int axis) { return grid.spacing(axis < grid.dimensions ? axis : 0); };
  std::string faces;
  for (const int axis : axes) {
    faces += axis < grid.dimensions
                 ? fmt::format(faces_pattern, "HDF", grid.cells[axis] + 1,
                               file + faces_name(grid.axis_name(axis)))
                 : fmt::format(faces_pattern, "XML", 2, spaced(std::array{0.0, thickness(axis)}));
  }
  std::string xml;
  if (grid.elevations) {
    xml = fmt::format(terrain_frame_pattern, "time"_a = time, "corners"_a = corners,
                      "points"_a = file + corners_name);
  } else if (grid.is_graded()) {
    xml = fmt::format(graded_frame_pattern, "time"_a = time, "corners"_a = corners,
                      "faces"_a = faces);
  } else {
    const auto [x, y, z] = axes;
    xml =
        fmt::format(frame_pattern, "time"_a = time, "corners"_a = corners,
                    "origin"_a = spaced(std::array{grid.origin[z], grid.origin[y], grid.origin[x]}),
                    "spacing"_a = spaced(std::array{thickness(z), thickness(y), thickness(x)}));
  }
  for (const ResultField& field : layout_.fields) {
    if (!field.is_on_ground) xml += describe_field(result_, layout_, field, frame);
  }
  return xml + "   </Grid>\n";
}

void XdmfFile::write(std::span<const double> times) {
  std::string xml(opening);
  for (Count frame = 0; frame < std::ssize(times); ++frame)
    xml += describe_frame(frame, times[frame]);
  write_whole(xdmf_beside(result_), xml += closing);
  file_.emplace(xdmf_beside(result_), File::Mode::update);
}

// Blanks after the end take the disk space first, so that a full disk leaves it valid too.
void XdmfFile::append(Count frame, double time) {
  if (!file_) return write(std::span(&time, 1));
  const std::string xml = describe_frame(frame, time) += closing;
  const Count end = file_->size() - std::ssize(closing);
  file_->append(std::string(xml.size() - closing.size(), ' '));
  file_->write_at(end, std::as_bytes(std::span(xml)));
}

}  // namespace nijimi::io
