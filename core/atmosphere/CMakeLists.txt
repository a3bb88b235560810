add_layer(atmosphere BY_FOLDER
  HOST base_profile.cpp benchmark.cpp change.cpp description.cpp domain.cpp initial_air.cpp probes.cpp
    reader/air.cpp reader/boundary.cpp reader/reader.cpp reader/sounding.cpp
    reader/sounding_text.cpp reader/terrain.cpp
  KERNELS fields.cpp model.cpp start.cpp storage.cpp dynamics/stepper.cpp moisture/physics.cpp
    moisture/transport.cpp
  USES model PRIVATELY fmt::fmt tomlplusplus::tomlplusplus)

# These two passes merge the equations' choices into paths, which a SIMD loop pays for with masks.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND on_host)
  target_compile_options(nijimi_atmosphere PRIVATE -fno-thread-jumps -fno-tree-pre)
endif()
