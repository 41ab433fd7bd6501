cmake_minimum_required(VERSION 3.21)
project(BlenderAnimator VERSION 0.2.0 LANGUAGES CXX)

option(BLENDER_ANIMATOR_AVX2 "Use AVX2 and FMA, which the game then requires" OFF)
option(BLENDER_ANIMATOR_INSTALL "Install the library and its package files" ${PROJECT_IS_TOP_LEVEL})
option(BLENDER_ANIMATOR_TESTS "Build the programs that the tests run" OFF)
option(BLENDER_ANIMATOR_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

# These apply to this folder and those below it, never to a game that links the library.
set(CMAKE_COMPILE_WARNING_AS_ERROR ${BLENDER_ANIMATOR_WERROR})
if(MSVC)
  add_compile_options(/W4 /fp:precise /utf-8)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  # Without contraction, the graph's doubles round as they do in Python, on every processor.
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -fno-fast-math -ffp-contract=off -fno-math-errno)
endif()
if(BLENDER_ANIMATOR_AVX2)
  add_compile_options("$<IF:$<BOOL:${MSVC}>,/arch:AVX2,-mavx2;-mfma>")
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(blender_animator ${sources})
add_library(BlenderAnimator::runtime ALIAS blender_animator)
include(GNUInstallDirs)
target_include_directories(blender_animator PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(blender_animator PUBLIC cxx_std_17)
set_target_properties(blender_animator PROPERTIES
  EXPORT_NAME runtime CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON WINDOWS_EXPORT_ALL_SYMBOLS ON)
if(NOT MSVC)
  target_compile_options(blender_animator PRIVATE
    -fno-exceptions -fno-rtti $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
endif()

add_subdirectory(tools)
if(WIN32 AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(samples/d3d11)
endif()
if(BLENDER_ANIMATOR_TESTS)
  add_subdirectory(tests)
endif()

if(BLENDER_ANIMATOR_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package ${CMAKE_INSTALL_LIBDIR}/cmake/BlenderAnimator)
  write_basic_package_version_file(BlenderAnimatorConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(TARGETS blender_animator EXPORT BlenderAnimator)
  install(DIRECTORY include/ TYPE INCLUDE)
  install(EXPORT BlenderAnimator FILE BlenderAnimatorConfig.cmake NAMESPACE BlenderAnimator:: DESTINATION ${package})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/BlenderAnimatorConfigVersion.cmake DESTINATION ${package})
endif()
