# tests/cpp/ in the repository makes characters and runs these on them.
enable_language(C)
find_package(Threads REQUIRED)

add_executable(animator-script script.c)
add_executable(animator-checks checks.cpp)
add_executable(animator-fuzz fuzz.cpp)
set_target_properties(animator-script PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
foreach(program animator-script animator-checks animator-fuzz)
  target_link_libraries(${program} PRIVATE BlenderAnimator::runtime Threads::Threads)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

if(TARGET d3d11-sample)
  add_executable(d3d11-probe d3d11_probe.cpp)
  target_link_libraries(d3d11-probe PRIVATE d3d11-sample)
  set_target_properties(d3d11-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
