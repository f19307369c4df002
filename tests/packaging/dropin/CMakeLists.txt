# A C++ game that takes the drop-in by add_subdirectory (VENDORED) or find_package.
cmake_minimum_required(VERSION 3.18...3.25)
project(dropin_game CXX)

if(VENDORED)
    add_subdirectory(${VENDORED} chipmunk_ext)
else()
    find_package(chipmunk_ext 2 REQUIRED)
endif()

add_library(other SHARED other.cpp)
add_executable(game assets.cpp game.cpp)
target_compile_features(game PRIVATE cxx_std_17)
target_link_libraries(game PRIVATE chipmunk_ext::dropin other)
cpx_mark_variables(game EXCEPT assets.cpp)
