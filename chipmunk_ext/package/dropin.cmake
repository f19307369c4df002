# The target chipmunk_ext::dropin, and cpx_mark_variables.
add_library(chipmunk_ext::dropin INTERFACE IMPORTED ${cpx_dropin_scope})
set(cpx_force -include)
if(MSVC)
    set(cpx_force /FI)
endif()
set_target_properties(chipmunk_ext::dropin PROPERTIES
    INTERFACE_LINK_LIBRARIES "chipmunk_ext::chipmunk_ext;${CMAKE_DL_LIBS}"
    INTERFACE_COMPILE_DEFINITIONS CPX_DROPIN_PACKAGE
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:C,CXX>:${cpx_force}chipmunk_ext/dropin.h>")
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    set_property(TARGET chipmunk_ext::dropin PROPERTY INTERFACE_LINK_OPTIONS
                 "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/dropin.map")
endif()

# cpx_mark_variables(<target> [EXCEPT <source>...])
#
# Marks every variable in the sources of a target that links chipmunk_ext::dropin. The files after
# EXCEPT keep their variables and their memory out of the rewind.
function(cpx_mark_variables target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" EXCEPT)
    if(arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "cpx_mark_variables takes a target, and then EXCEPT and files")
    endif()
    if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL ELF OR NOT CMAKE_GENERATOR MATCHES "Makefiles|Ninja")
        message(FATAL_ERROR "cpx_mark_variables needs ELF objects, and Make or Ninja. "
                            "On this platform, mark the game's variables with CPX_STATE.")
    endif()
    foreach(property C_COMPILER_LAUNCHER CXX_COMPILER_LAUNCHER)
        get_property(launcher TARGET ${target} PROPERTY ${property})
        set_property(TARGET ${target} PROPERTY ${property}
                     env "OBJCOPY=${CMAKE_OBJCOPY}" "READELF=${CMAKE_READELF}"
                     sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cpx-mark" ${launcher})
    endforeach()

    # Of a static that several files define, the linker keeps the first. So marked files go first.
    get_target_property(sources ${target} SOURCES)
    get_target_property(directory ${target} SOURCE_DIR)
    foreach(except IN LISTS arg_EXCEPT)
        get_filename_component(except "${except}" ABSOLUTE)
        set(found "")
        foreach(source IN LISTS sources)
            get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${directory}")
            if(path STREQUAL except)
                set(found "${source}")
            endif()
        endforeach()
        if(NOT found)
            message(FATAL_ERROR "cpx_mark_variables: ${except} is not a source of ${target}")
        endif()
        list(REMOVE_ITEM sources "${found}")
        list(APPEND sources "${found}")
        set_property(SOURCE "${except}" TARGET_DIRECTORY ${target}
                     APPEND PROPERTY COMPILE_DEFINITIONS CPX_DROPIN_NO_REDIRECT)
    endforeach()
    set_target_properties(${target} PROPERTIES SOURCES "${sources}" UNITY_BUILD OFF)
endfunction()
