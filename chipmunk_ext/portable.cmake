# CPX_PORTABLE compiles Chipmunk into the library, with our maths. portable.mk does the same.

# Before CMake 3.21, a new cache entry would replace a plain variable that the game has set.
if(DEFINED CACHE{CHIPMUNK_SOURCE} OR NOT DEFINED CHIPMUNK_SOURCE)
    set(CHIPMUNK_SOURCE "" CACHE PATH "Chipmunk's source. If empty, Debian's package is fetched.")
endif()
if(CHIPMUNK_SOURCE)
    get_filename_component(source "${CHIPMUNK_SOURCE}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
else()
    set(source "${PROJECT_BINARY_DIR}/chipmunk-source")
    if(NOT EXISTS "${source}")
        execute_process(COMMAND sh "${PROJECT_SOURCE_DIR}/package/get-chipmunk-source.sh" "${source}")
    endif()
endif()
if(NOT EXISTS "${source}/src/cpSpace.c")
    message(FATAL_ERROR "There is no Chipmunk in ${source}. Set CHIPMUNK_SOURCE to the directory \
that has Chipmunk's src and include.")
endif()

# Everything is compiled with a copy of Chipmunk's headers, whose first line brings in our maths.
set(portable_headers "${PROJECT_BINARY_DIR}/bundled")
set(types "${source}/include/chipmunk/chipmunk_types.h")
file(GLOB headers "${source}/include/chipmunk/*.h")
list(REMOVE_ITEM headers "${types}")
foreach(header IN LISTS headers)
    get_filename_component(name "${header}" NAME)
    configure_file("${header}" "${portable_headers}/chipmunk/${name}" COPYONLY)
endforeach()
file(READ "${types}" text)
file(WRITE "${PROJECT_BINARY_DIR}/types.txt" "#include <chipmunk_ext/portable_redirect.h>\n${text}")
configure_file("${PROJECT_BINARY_DIR}/types.txt" "${portable_headers}/chipmunk/chipmunk_types.h" COPYONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${types}")

include(package/portable-flags.cmake)
cpx_portable_flags(portable_flags)
cpx_portable_link_flags(portable_link_flags)

# The threaded space is no use under a world, and does not compile everywhere.
file(GLOB bundled_sources "${source}/src/*.c")
list(FILTER bundled_sources EXCLUDE REGEX "/cpHastySpace\\.c$")
add_library(chipmunk_ext_chipmunk OBJECT ${bundled_sources})
target_include_directories(chipmunk_ext_chipmunk BEFORE PRIVATE "${portable_headers}" include)
target_compile_options(chipmunk_ext_chipmunk PRIVATE ${portable_flags} -w)
set_target_properties(chipmunk_ext_chipmunk PROPERTIES
    C_STANDARD 99
    C_EXTENSIONS ON
    C_VISIBILITY_PRESET default
    POSITION_INDEPENDENT_CODE ON
    UNITY_BUILD OFF)

set(chipmunk_includes "")
set(chipmunk_links "$<$<BOOL:${UNIX}>:m>" ${portable_link_flags})
