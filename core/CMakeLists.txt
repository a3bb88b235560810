# Lowest first; each layer uses only those above it in this file.

configure_file(base/version.hpp.in base/version.hpp)
add_layer(base HOST base/heartbeat.cpp base/text.cpp grid/grid.cpp PRIVATELY fmt::fmt)
target_include_directories(nijimi_base PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)

# The communicator is apart, so that builds with and without MPI share every other object.
if(NIJIMI_MPI)
  add_layer(communicator HOST ranks/communicator_mpi.cpp USES base PRIVATELY MPI::MPI_CXX)
else()
  add_layer(communicator HOST ranks/communicator_single.cpp USES base)
endif()

add_layer(grid
  HOST parallel/host_memory.cpp parallel/host_threads.cpp ranks/context.cpp ranks/placement.cpp
    ranks/runtime.cpp grid/partition.cpp
  KERNELS parallel/device.cpp ranks/exchange.cpp grid/halo.cpp grid/sparse_grid.cpp
  USES communicator PRIVATELY fmt::fmt $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)

add_layer(formula
  HOST formula/formula.cpp formula/parser.cpp formula/reaction.cpp formula/separation.cpp
    formula/variation.cpp
  USES base PRIVATELY fmt::fmt)

add_layer(shape
  HOST shape/formula_shape.cpp shape/mesh_shape.cpp shape/recipe.cpp shape/solids.cpp
  USES formula PRIVATELY fmt::fmt)

add_layer(io
  HOST io/ascii_grid.cpp io/cf.cpp io/claim.cpp io/csv.cpp io/date.cpp io/file.cpp io/frames.cpp
    io/gdal_notes.cpp io/gif.cpp io/hdf5.cpp io/heading.cpp io/log.cpp io/npy.cpp io/picture.cpp
    io/png.cpp io/raster.cpp io/raw_array.cpp io/result_file.cpp io/series_file.cpp io/stl.cpp
    io/stored_layout.cpp io/table.cpp io/time_column.cpp io/unit.cpp io/xdmf.cpp
  USES base
  PRIVATELY hdf5::hdf5 hdf5::hdf5_hl ${hdf5_mpi} fmt::fmt PNG::PNG PkgConfig::cgif
    PkgConfig::udunits libcsv::libcsv $<BUILD_INTERFACE:date::date>
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# GCC 12 warns falsely of how date.h reverses digits.
set_source_files_properties(io/date.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
if(NIJIMI_GDAL)
  target_sources(nijimi_io PRIVATE
    io/coordinate_system.cpp io/grid_mapping.cpp io/netcdf.cpp io/stack_description.cpp
    io/tiff.cpp io/vector_file.cpp)
  target_link_libraries(nijimi_io PRIVATE GDAL::GDAL TIFF::TIFF)
else()
  target_sources(nijimi_io PRIVATE io/gdal_absent.cpp)
endif()

add_layer(plot
  HOST plot/annotations.cpp plot/axis.cpp plot/choice.cpp plot/colour.cpp plot/colour_scale.cpp
    plot/curve_picture.cpp plot/field_picture.cpp plot/field_view.cpp plot/isolines.cpp
    plot/map_panel.cpp plot/page.cpp plot/pen.cpp plot/region_map.cpp plot/result_picture.cpp
    plot/section.cpp
  USES communicator io shape PRIVATELY fmt::fmt PkgConfig::pangocairo)

add_layer(case
  HOST case/case.cpp case/common_reader.cpp case/entry.cpp case/field_reader.cpp
    case/identity.cpp case/image_reader.cpp case/overlay.cpp case/overrides.cpp
    case/resampling.cpp case/series.cpp case/series_reader.cpp case/settings.cpp
    case/time_course.cpp case/toml_text.cpp case/value.cpp case/value_reader.cpp
  USES formula io plot PRIVATELY fmt::fmt tomlplusplus::tomlplusplus)

add_layer(solve
  KERNELS solve/coarsest_level.cpp solve/gathered_level.cpp solve/level.cpp solve/solver.cpp
    solve/unsymmetric.cpp
  USES grid)
# From version 14 on, GCC warns of a member of Kokkos Kernels 3.4's spmv that is copied but unused.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 14)
  target_compile_options(nijimi_solve PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
endif()

add_layer(model
  KERNELS model/cell_means.cpp model/face_values.cpp model/factor.cpp model/sampling.cpp
    model/travelling_shape.cpp bench/baselines.cpp bench/himeno.cpp
  USES case grid)

# The first is the default.
add_model(diffusion)
add_model(flood)
add_model(atmosphere)

add_layer(run
  HOST run/checkpoint.cpp run/end_state.cpp run/error_estimate.cpp run/history_writer.cpp
    run/live_run.cpp run/map_writer.cpp run/npy_writer.cpp run/outputs.cpp run/picture_writer.cpp
    run/progress.cpp run/provenance.cpp run/result_keeper.cpp run/result_layout.cpp
    run/result_writer.cpp run/signals.cpp run/spool.cpp run/state_arrays.cpp run/study.cpp
    run/time_loop.cpp run/write_queue.cpp compare/compare.cpp
  USES model PRIVATELY fmt::fmt ZLIB::ZLIB)

configure_file(model_list.hpp.in model_list.hpp @ONLY)
add_layer(models HOST models.cpp jobs/job_cases.cpp jobs/jobs.cpp
  USES ${models} run PRIVATELY fmt::fmt tomlplusplus::tomlplusplus)
if(TARGET nijimi_diffusion)
  target_sources(nijimi_models PRIVATE effective.cpp)
endif()

configure_file(api/nijimi/backend.hpp.in api/nijimi/backend.hpp)
add_layer(core KERNELS api/run_case.cpp api/simulation.cpp PRIVATELY nijimi_models)
if(TARGET nijimi_diffusion)
  target_sources(nijimi_core PRIVATE api/diffuse.cpp)
endif()
add_library(nijimi::core ALIAS nijimi_core)
set_target_properties(nijimi_core PROPERTIES EXPORT_NAME core)
target_include_directories(nijimi_core PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api>
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/api>
  $<INSTALL_INTERFACE:include>)
target_compile_features(nijimi_core PUBLIC cxx_std_20)
target_link_libraries(nijimi_core PUBLIC Kokkos::kokkos)
