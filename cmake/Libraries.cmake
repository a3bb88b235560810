# What the library needs beside Kokkos. Its installed configuration reads this file too.
find_package(fmt REQUIRED)
find_package(OpenMP COMPONENTS CXX)
find_package(PNG REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cgif REQUIRED IMPORTED_TARGET cgif)

if(NIJIMI_GDAL)
  find_package(GDAL REQUIRED)
endif()

set(HDF5_PREFER_PARALLEL ${NIJIMI_MPI})
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)
if(NIJIMI_MPI OR HDF5_IS_PARALLEL)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
if(NIJIMI_MPI AND NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "NIJIMI_MPI needs a parallel HDF5: install libhdf5-openmpi-dev, or set \
HDF5_ROOT, and configure again with --fresh.")
endif()
