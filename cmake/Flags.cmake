# The same bits everywhere: no contraction beyond the explicit fma, which must be in hardware.
set(arithmetic_flags -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND arithmetic_flags -march=${NIJIMI_CPU_ARCH})
endif()
add_compile_options(${arithmetic_flags} -fno-semantic-interposition -Wall -Wextra)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # GCC 12 gives it falsely for "text" + std::string
endif()

if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  add_compile_options(-Wno-pass-failed) # loops that search a table cannot be vectorised
endif()

if(NIJIMI_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
  add_link_options(-fsanitize=address,undefined)
endif()

# For the targets that hold kernels. Only they see Kokkos, and so only they go through nvcc.
add_library(nijimi_kokkos INTERFACE)
target_link_libraries(nijimi_kokkos INTERFACE Kokkos::kokkos Kokkos::kokkoskernels)
target_compile_definitions(nijimi_kokkos INTERFACE
  NIJIMI_BACKEND=${NIJIMI_BACKEND} NIJIMI_ON_HOST=${on_host} NIJIMI_ON_CUDA=${on_cuda})

set(compiler_record "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(on_cuda)
  set(cuda_flags --fmad=false --expt-relaxed-constexpr)
  target_compile_options(nijimi_kokkos INTERFACE ${cuda_flags})
  string(APPEND compiler_record ", nvcc ${CUDAToolkit_VERSION}")
endif()
string(TOUPPER ${CMAKE_BUILD_TYPE} build_type)
string(JOIN " " flags_record
  ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${arithmetic_flags} ${cuda_flags})
