cmake_minimum_required(VERSION 3.25)
project(drop LANGUAGES C CXX)

find_package(nijimi REQUIRED)
add_executable(drop drop.cpp)
target_link_libraries(drop PRIVATE nijimi::core)
