# The library, for a game's build, and on request its tests. The demo is the Makefile's.
cmake_minimum_required(VERSION 3.18...3.25)

file(STRINGS include/chipmunk_ext/types.h version REGEX "^#define CPX_VERSION_[A-Z]+ ")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(chipmunk_ext VERSION ${version} LANGUAGES C)

option(CPX_PORTABLE "Build Chipmunk in, so that results are the same everywhere" OFF)
option(CPX_UNITY "Compile each folder as one file, which is quicker from clean" OFF)
option(CPX_BUILD_TESTS "Build the library's tests, for ctest" OFF)

if(CPX_PORTABLE)
    include(portable.cmake)
else()
    # Upstream defines a static and a shared target. A shared library takes the shared one, so that
    # it and the game use one copy of Chipmunk.
    if(BUILD_SHARED_LIBS AND NOT CPX_CHIPMUNK_TARGET AND TARGET chipmunk)
        set(CPX_CHIPMUNK_TARGET chipmunk)
    endif()
    include(package/locate-chipmunk.cmake)
    cpx_locate_chipmunk(chipmunk_links chipmunk_includes problem)
    if(problem)
        message(FATAL_ERROR "${problem}")
    endif()

    # Where there is only a static one, its code goes into the shared library.
    list(GET chipmunk_links 0 chipmunk_target)
    if(BUILD_SHARED_LIBS AND TARGET "${chipmunk_target}")
        get_target_property(aliased ${chipmunk_target} ALIASED_TARGET)
        if(aliased)
            set(chipmunk_target ${aliased})
        endif()
        set_target_properties(${chipmunk_target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endif()
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*/*.c)

# Static names are unique only within a folder, so the game's own CMAKE_UNITY_BUILD must not apply.
function(cpx_add_sources target)
    target_sources(${target} PRIVATE ${sources})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${CPX_UNITY} UNITY_BUILD_MODE GROUP)
    foreach(file IN LISTS sources)
        file(STRINGS ${file} alone REGEX "^// Compiled alone")
        if(NOT alone)
            string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" folder "${file}")
            set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${folder})
        endif()
    endforeach()
endfunction()

add_library(chipmunk_ext)
cpx_add_sources(chipmunk_ext)
add_library(chipmunk_ext::chipmunk_ext ALIAS chipmunk_ext)
target_include_directories(chipmunk_ext PUBLIC include ${chipmunk_includes})
target_link_libraries(chipmunk_ext PUBLIC ${chipmunk_links})
set_target_properties(chipmunk_ext PROPERTIES
    C_STANDARD 11
    C_STANDARD_REQUIRED ON
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    DEFINE_SYMBOL CPX_BUILD_SHARED
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR})

# The library relies on infinities and exact rounding, whatever the game's own flags are.
if(MSVC)
    target_compile_options(chipmunk_ext PRIVATE /fp:precise /FIchipmunk_ext/portable_rounding.h)
else()
    target_compile_options(chipmunk_ext PRIVATE -fno-fast-math -ffp-contract=off)
    # A shared library that is linked with fast-math flushes tiny numbers to zero in the whole
    # process. Only a later level undoes -Ofast, and only libraries come after the linker's flags.
    if(BUILD_SHARED_LIBS)
        target_link_libraries(chipmunk_ext PRIVATE -O2 -fno-fast-math -fno-unsafe-math-optimizations)
    endif()
endif()

include(package/redirect-flag.cmake)
cpx_add_redirect_flag(chipmunk_ext)
set(cpx_dropin_scope GLOBAL)
include(package/dropin.cmake)

if(CPX_PORTABLE)
    target_sources(chipmunk_ext PRIVATE $<TARGET_OBJECTS:chipmunk_ext_chipmunk>)
    target_include_directories(chipmunk_ext SYSTEM PUBLIC ${portable_headers})
    target_compile_options(chipmunk_ext PUBLIC "$<$<COMPILE_LANGUAGE:C,CXX>:${portable_flags}>")
endif()

if(CPX_BUILD_TESTS)
    enable_testing()
    add_subdirectory(../tests tests)
endif()

# As part of a game, it adds nothing to the game's install but a shared library to run with.
include(GNUInstallDirs)
if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    if(BUILD_SHARED_LIBS)
        install(TARGETS chipmunk_ext LIBRARY NAMELINK_SKIP)
    endif()
    return()
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
if(CPX_PORTABLE)
    list(JOIN portable_flags " " flags)
    set(CHIPMUNK_CFLAGS "-isystem\${includedir}/chipmunk_ext/portable ${flags}")
    set(CHIPMUNK_LIBS "${portable_link_flags}")
    install(DIRECTORY ${portable_headers}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/chipmunk_ext/portable)
else()
    set(CHIPMUNK_CFLAGS "-I\"${CHIPMUNK_INCLUDE_DIR}\"")
    set(CHIPMUNK_LIBS "\"${CHIPMUNK_LIBRARY}\"")
endif()
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    set(DROPIN_LIBS "-Wl,--version-script=\${libdir}/cmake/chipmunk_ext/dropin.map -ldl")
endif()
configure_file(package/chipmunk_ext-dropin.pc.in chipmunk_ext-dropin.pc @ONLY)
configure_file(package/chipmunk_ext-config.cmake.in chipmunk_ext-config.cmake @ONLY)
configure_file(package/chipmunk_ext-config-version.cmake.in chipmunk_ext-config-version.cmake @ONLY)

# The .pc file finds the headers from its own place, unless it is outside the prefix. It is filled in
# while installing, since `cmake --install --prefix` can change that.
install(CODE "
    get_filename_component(cpx_prefix \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
    get_filename_component(cpx_libdir [[${CMAKE_INSTALL_LIBDIR}]] ABSOLUTE BASE_DIR \"\${cpx_prefix}\")
    get_filename_component(PC_INCLUDEDIR [[${CMAKE_INSTALL_INCLUDEDIR}]]
                           ABSOLUTE BASE_DIR \"\${cpx_prefix}\")
    string(FIND \"\${cpx_libdir}\" \"\${cpx_prefix}\" cpx_position)
    if(cpx_position EQUAL 0)
        file(RELATIVE_PATH PC_INCLUDEDIR \"\${cpx_libdir}\" \"\${PC_INCLUDEDIR}\")
        string(PREPEND PC_INCLUDEDIR [[\${libdir}/]])
    endif()
    string(REPLACE [[ ]] [[\\ ]] PC_INCLUDEDIR \"\${PC_INCLUDEDIR}\")
    set(PROJECT_VERSION ${PROJECT_VERSION})
    set(CHIPMUNK_CFLAGS [[${CHIPMUNK_CFLAGS}]])
    set(CHIPMUNK_LIBS [[${CHIPMUNK_LIBS}]])
    configure_file([[${PROJECT_SOURCE_DIR}/package/chipmunk_ext.pc.in]]
                   [[${PROJECT_BINARY_DIR}/chipmunk_ext.pc]] @ONLY)")

# The tool calls the library's insides, which a shared library hides, so it links the objects.
file(GLOB inspect_sources CONFIGURE_DEPENDS inspect/*.c)
add_executable(cpx-inspect ${inspect_sources} $<TARGET_OBJECTS:chipmunk_ext>
               $<$<BOOL:${CPX_PORTABLE}>:$<TARGET_OBJECTS:chipmunk_ext_chipmunk>>)
target_include_directories(cpx-inspect PRIVATE $<TARGET_PROPERTY:chipmunk_ext,INCLUDE_DIRECTORIES>)
target_compile_options(cpx-inspect PRIVATE $<TARGET_PROPERTY:chipmunk_ext,COMPILE_OPTIONS>)
target_link_libraries(cpx-inspect PRIVATE ${chipmunk_links})
set_target_properties(cpx-inspect PROPERTIES C_STANDARD 11 UNITY_BUILD OFF)

install(TARGETS chipmunk_ext cpx-inspect)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/chipmunk_ext.pc ${PROJECT_BINARY_DIR}/chipmunk_ext-dropin.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(PROGRAMS package/cpx-mark TYPE BIN)
install(FILES package/locate-chipmunk.cmake package/portable-flags.cmake package/redirect-flag.cmake
              package/dropin.cmake package/dropin.map package/cpx-mark
              ${PROJECT_BINARY_DIR}/chipmunk_ext-config.cmake
              ${PROJECT_BINARY_DIR}/chipmunk_ext-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/chipmunk_ext)
