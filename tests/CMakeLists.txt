find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(nijimi_kokkos_tests OBJECT
  grid/halo_test.cpp grid/sparse_test.cpp parallel/quick_math_test.cpp run/other_model_test.cpp
  solve/solver_test.cpp)
target_link_libraries(nijimi_kokkos_tests PRIVATE nijimi_base nijimi_core nijimi_kokkos GTest::gtest)

add_executable(nijimi_tests
  main.cpp solved.cpp
  formula/formula_test.cpp
  grid/geometry_test.cpp grid/partition_test.cpp
  io/series_test.cpp
  parallel/host_threads_test.cpp parallel/memory_test.cpp parallel/tiles_test.cpp
  plot/isolines_test.cpp ranks/placement_test.cpp
  run/error_estimate_test.cpp run/signals_test.cpp run/write_queue_test.cpp)
target_link_libraries(nijimi_tests PRIVATE
  nijimi_kokkos_tests nijimi_models nijimi_solve GTest::gtest rapidcheck fmt::fmt)

if(NIJIMI_GDAL)
  target_sources(nijimi_tests PRIVATE io/handlers_test.cpp)
  target_link_libraries(nijimi_tests PRIVATE GDAL::GDAL hdf5::hdf5 ${hdf5_mpi} PkgConfig::udunits)
endif()
if(TARGET nijimi_diffusion)
  target_sources(nijimi_kokkos_tests PRIVATE api/simulation_test.cpp diffusion/tools_test.cpp)
  target_sources(nijimi_tests PRIVATE
    diffusion/accuracy_test.cpp diffusion/builtin_test.cpp diffusion/explicit_test.cpp
    diffusion/forcing_test.cpp diffusion/graded_test.cpp diffusion/heated_layers_test.cpp
    diffusion/implicit_test.cpp
    diffusion/materials_test.cpp diffusion/reader_test.cpp diffusion/readings_test.cpp
    diffusion/same_bits_test.cpp diffusion/shapes_test.cpp diffusion/steady_test.cpp
    diffusion/table_test.cpp
    verification/benchmarks_test.cpp verification/convergence_test.cpp)
endif()
if(TARGET nijimi_flood)
  target_sources(nijimi_tests PRIVATE
    flood/edges_test.cpp flood/order_test.cpp flood/river_test.cpp flood/sides_test.cpp
    flood/structures_test.cpp flood/surface_test.cpp)
endif()
if(TARGET nijimi_atmosphere)
  target_sources(nijimi_tests PRIVATE
    atmosphere/dynamics_test.cpp atmosphere/moisture_test.cpp atmosphere/reader_test.cpp
    atmosphere/same_bits_test.cpp atmosphere/sounding_test.cpp)
endif()

foreach(target nijimi_tests nijimi_kokkos_tests)
  target_include_directories(${target} PRIVATE .)
  # Tests spend their time in the library, and compile much faster like this.
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endforeach()

# The tests read examples/ from where they start.
gtest_discover_tests(nijimi_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

set(NIJIMI_PYTHON /usr/bin/python3 CACHE FILEPATH
  "A Python with pytest, xarray, netCDF4, h5py, Pillow, tifffile and VTK")
function(add_command_line_test name)
  add_test(NAME cli.${name}
    COMMAND ${NIJIMI_PYTHON} -B -m pytest -q -p no:cacheprovider
      ${CMAKE_CURRENT_SOURCE_DIR}/cli/test_${name}.py)
  set_tests_properties(cli.${name} PROPERTIES LABELS cli ENVIRONMENT
    "NIJIMI=$<TARGET_FILE:nijimi>;NIJIMI_MPIEXEC=${MPIEXEC_EXECUTABLE};NIJIMI_GDAL=${NIJIMI_GDAL};\
NIJIMI_SANITIZE=${NIJIMI_SANITIZE}")
endfunction()
foreach(name atmosphere builtin checkpoints commands conventions effective estimates examples files
    floods gis machines outputs pictures rasters released terminal)
  add_command_line_test(${name})
endforeach()

if(NIJIMI_MPI)
  add_command_line_test(ranks)
  set(on_ranks SameBits.*:Steady.*:Builtin.*:Halo.*:Solver.*:Graded.*:OtherModel.*:Sparse.*)
  string(APPEND on_ranks :Shapes.*:HeatedLayers.*:Stl.*:Materials.*:Readings.*:AirBits.*)
  foreach(count 2 3 4 6)
    add_test(NAME ranks.${count} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${count} $<TARGET_FILE:nijimi_tests>
        --gtest_brief=1 --gtest_filter=${on_ranks}-*Large*:*OneRank*:*Pace:*DependOnU)
    set_property(TEST ranks.${count} PROPERTY ENVIRONMENT
      OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1)
  endforeach()
endif()
