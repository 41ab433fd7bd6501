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
