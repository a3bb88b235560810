add_layer(flood
  HOST areas.cpp benchmark.cpp description.cpp line.cpp rain_frames.cpp reader.cpp
    shape_reader.cpp
    river/profile.cpp river/reader.cpp river/river_banks.cpp river/river_map.cpp
    river/river_start.cpp structures/barrel.cpp structures/reader.cpp
  KERNELS fields.cpp flood.cpp format_one.cpp gauges.cpp model.cpp transects.cpp river/rivers.cpp
    structures/breaches.cpp structures/controls.cpp structures/culverts.cpp
    structures/edge_section.cpp structures/edges.cpp structures/rim.cpp structures/weir_faces.cpp
    surface/areal_source.cpp surface/banks.cpp surface/cell_fields.cpp surface/domain.cpp
    surface/frame_source.cpp surface/inflows.cpp surface/surface.cpp surface/surface_step.cpp
    surface/watched_cells.cpp
  USES model PRIVATELY fmt::fmt tomlplusplus::tomlplusplus)

# These two passes merge the equations' choices into paths, which a SIMD loop pays for with masks.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND on_host)
  target_compile_options(nijimi_flood PRIVATE -fno-thread-jumps -fno-tree-pre)
endif()
