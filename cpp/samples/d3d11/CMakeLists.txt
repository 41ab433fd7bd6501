# The shaders are built into the program as text, and compiled when it starts.
file(READ character.hlsl character)
file(READ scenery.hlsl scenery)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS character.hlsl scenery.hlsl)
file(CONFIGURE OUTPUT shaders.cpp @ONLY CONTENT [[
extern const char* const kCharacterHlsl = R"hlsl(@character@)hlsl";
extern const char* const kSceneryHlsl = R"hlsl(@scenery@)hlsl";
]])

set(CMAKE_CXX_STANDARD 17)
add_library(d3d11-sample STATIC
  dds.cpp driven_actors.cpp files.cpp game.cpp gpu.cpp graph_actors.cpp ground.cpp images.cpp model.cpp
  renderer.cpp ${CMAKE_CURRENT_BINARY_DIR}/shaders.cpp)
target_include_directories(d3d11-sample PUBLIC .)
target_compile_definitions(d3d11-sample PUBLIC UNICODE NOMINMAX WIN32_LEAN_AND_MEAN)
target_link_libraries(d3d11-sample PUBLIC BlenderAnimator::runtime d3d11 dxgi d3dcompiler windowscodecs)

add_executable(animator-d3d11 main.cpp window.cpp)
target_link_libraries(animator-d3d11 PRIVATE d3d11-sample imm32)
set_target_properties(animator-d3d11 PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}>)
if(MINGW)
  target_link_options(d3d11-sample INTERFACE -municode -static)
endif()
