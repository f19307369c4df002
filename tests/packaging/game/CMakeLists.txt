# A game that takes the library by FetchContent (FETCH), add_subdirectory (VENDORED) or find_package.
cmake_minimum_required(VERSION 3.18...3.25)
project(game CXX)

if(FETCH)
    include(FetchContent)
    FetchContent_Declare(chipmunk_ext ${FETCH} SOURCE_SUBDIR chipmunk_ext)
    FetchContent_MakeAvailable(chipmunk_ext)
elseif(VENDORED)
    # The static archive stands for a Chipmunk of the game's own: the system's would be shared.
    find_library(archive libchipmunk.a REQUIRED)
    add_library(chipmunk STATIC IMPORTED)
    set_target_properties(chipmunk PROPERTIES IMPORTED_LOCATION ${archive})
    add_subdirectory(${VENDORED} chipmunk_ext)
else()
    set(WANTED 1.0 CACHE STRING "The version to ask for")
    find_package(chipmunk_ext ${WANTED} REQUIRED)
endif()

add_executable(game game.cpp)
target_compile_features(game PRIVATE cxx_std_11)
target_link_libraries(game PRIVATE chipmunk_ext::chipmunk_ext)
