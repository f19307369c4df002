# A game that takes the library by FetchContent (FETCH), add_subdirectory (VENDORED) or find_package.
cmake_minimum_required(VERSION 3.18...3.25)
project(game CXX)

# The system's two libraries stand for a Chipmunk of the game's own, with upstream's targets.
if(OWN_CHIPMUNK)
    find_library(archive libchipmunk.a REQUIRED)
    find_library(shared libchipmunk.so REQUIRED)
    add_library(chipmunk_static STATIC IMPORTED)
    add_library(chipmunk SHARED IMPORTED)
    set_target_properties(chipmunk_static PROPERTIES IMPORTED_LOCATION ${archive})
    set_target_properties(chipmunk PROPERTIES IMPORTED_LOCATION ${shared})
endif()

if(FETCH)
    include(FetchContent)
    FetchContent_Declare(chipmunk_ext ${FETCH} SOURCE_SUBDIR chipmunk_ext)
    FetchContent_MakeAvailable(chipmunk_ext)
elseif(VENDORED)
    add_subdirectory(${VENDORED} chipmunk_ext)
else()
    set(WANTED 2.0 CACHE STRING "The version to ask for")
    find_package(chipmunk_ext ${WANTED} REQUIRED)
endif()

add_executable(game game.cpp)
target_compile_features(game PRIVATE cxx_std_11)
target_link_libraries(game PRIVATE chipmunk_ext::chipmunk_ext)
