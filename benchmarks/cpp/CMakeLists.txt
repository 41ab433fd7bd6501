# Built and run by `python -m benchmarks.cpp_runtime`.
cmake_minimum_required(VERSION 3.21)
project(Speed CXX)
add_subdirectory(../../cpp blender_animator)
find_package(Threads REQUIRED)
add_executable(speed speed.cpp scalar.cpp)
target_link_libraries(speed PRIVATE BlenderAnimator::runtime Threads::Threads)
add_executable(matching matching.cpp)
target_link_libraries(matching PRIVATE BlenderAnimator::runtime)
