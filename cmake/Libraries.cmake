# What the library needs beside Kokkos. Its installed configuration reads this file too.
find_package(fmt REQUIRED)
find_package(OpenMP COMPONENTS CXX)
find_package(PNG REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cgif REQUIRED IMPORTED_TARGET cgif)
pkg_check_modules(pangocairo REQUIRED IMPORTED_TARGET pangocairo)
pkg_check_modules(udunits REQUIRED IMPORTED_TARGET udunits)

if(NOT TARGET libcsv::libcsv)
  find_path(libcsv_INCLUDE_DIR csv.h REQUIRED)
  find_library(libcsv_LIBRARY csv REQUIRED)
  add_library(libcsv::libcsv UNKNOWN IMPORTED)
  set_target_properties(libcsv::libcsv PROPERTIES IMPORTED_LOCATION ${libcsv_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${libcsv_INCLUDE_DIR})
endif()

if(NIJIMI_GDAL)
  find_package(GDAL REQUIRED)
  find_package(TIFF REQUIRED)
endif()

# Only one rank at a time writes through HDF5, so a serial build of it serves clusters too.
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)
if(NIJIMI_MPI OR HDF5_IS_PARALLEL)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
set(hdf5_mpi "")
if(HDF5_IS_PARALLEL)
  set(hdf5_mpi MPI::MPI_CXX)
endif()
