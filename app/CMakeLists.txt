find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

configure_file(build_record.hpp.in build_record.hpp)

add_executable(nijimi
  bench.cpp builtin.cpp compare.cpp effective.cpp info.cpp main.cpp options.cpp report.cpp run.cpp)
target_include_directories(nijimi PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(nijimi PRIVATE
  nijimi_run CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)
set_target_properties(nijimi PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# Parsing arguments needs no speed, and CLI11 takes long to optimise.
target_compile_options(nijimi PRIVATE -O0)
