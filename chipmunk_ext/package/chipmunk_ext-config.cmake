# What find_package(chipmunk_ext) reads. It looks for the files around itself, so it serves installs
# by make and by CMake, and an install can be moved.
if(TARGET chipmunk_ext::chipmunk_ext)
    return()
endif()

find_library(CPX_LIBRARY chipmunk_ext PATHS "${CMAKE_CURRENT_LIST_DIR}/../.."
             NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
find_path(CPX_INCLUDE_DIR chipmunk_ext/chipmunk_ext.h
          PATHS "${CMAKE_CURRENT_LIST_DIR}/../../.." "${CMAKE_CURRENT_LIST_DIR}/../../../.."
          PATH_SUFFIXES include NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
mark_as_advanced(CPX_LIBRARY CPX_INCLUDE_DIR)
include("${CMAKE_CURRENT_LIST_DIR}/locate-chipmunk.cmake")
cpx_locate_chipmunk(cpx_links cpx_includes chipmunk_ext_NOT_FOUND_MESSAGE)
if(NOT CPX_LIBRARY OR NOT CPX_INCLUDE_DIR)
    set(chipmunk_ext_NOT_FOUND_MESSAGE "Its library or headers are missing. Install it again.")
endif()
if(chipmunk_ext_NOT_FOUND_MESSAGE)
    set(chipmunk_ext_FOUND FALSE)
    return()
endif()

add_library(chipmunk_ext::chipmunk_ext UNKNOWN IMPORTED)
set_target_properties(chipmunk_ext::chipmunk_ext PROPERTIES
    IMPORTED_LOCATION "${CPX_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${CPX_INCLUDE_DIR};${cpx_includes}"
    INTERFACE_LINK_LIBRARIES "${cpx_links}")
