find_package(CLI11 REQUIRED)

configure_file(build_record.hpp.in build_record.hpp)
configure_file(example_files.hpp.in example_files.hpp @ONLY)

add_executable(nijimi
  bench.cpp compare.cpp example.cpp info.cpp main.cpp options.cpp plot.cpp report.cpp run.cpp
  spinning.cpp summary.cpp)
if(TARGET nijimi_diffusion)
  target_sources(nijimi PRIVATE builtin.cpp effective.cpp)
  target_compile_definitions(nijimi PRIVATE NIJIMI_HAS_DIFFUSION)
endif()
target_include_directories(nijimi PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(nijimi PRIVATE
  nijimi_models CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
if(OpenMP_CXX_FOUND AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND on_host)
  # See spinning.cpp. The whole of it, so that nothing is left for the shared one to supply.
  target_link_options(nijimi PRIVATE
    "LINKER:--push-state,--whole-archive,-l:libgomp.a,--pop-state,--as-needed")
endif()
set_target_properties(nijimi PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# Parsing arguments needs no speed, and CLI11 takes long to optimise.
target_compile_options(nijimi PRIVATE -O0)
