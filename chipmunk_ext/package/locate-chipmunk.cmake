# Sets the variables named `links` and `includes` to what it takes to use Chipmunk: the game's own
# target if it has one, else the system's library. `problem` is empty unless there is neither.
function(cpx_locate_chipmunk links includes problem)
    set(target ${CPX_CHIPMUNK_TARGET})
    foreach(name chipmunk_static chipmunk chipmunk::chipmunk)
        if(NOT target AND TARGET ${name})
            set(target ${name})
        endif()
    endforeach()

    set(library ${target})
    set(headers "")
    set(${problem} "" PARENT_SCOPE)
    if(NOT target)
        find_library(CHIPMUNK_LIBRARY chipmunk)
        find_path(CHIPMUNK_INCLUDE_DIR chipmunk/chipmunk.h)
        set(library "${CHIPMUNK_LIBRARY}")
        set(headers "${CHIPMUNK_INCLUDE_DIR}")
        if(NOT library OR NOT headers)
            set(${problem} "Chipmunk was not found. Add its target before chipmunk_ext, install it \
(libchipmunk-dev on Debian), or set CHIPMUNK_LIBRARY and CHIPMUNK_INCLUDE_DIR." PARENT_SCOPE)
        endif()
    elseif(NOT TARGET ${target})
        set(${problem} "CPX_CHIPMUNK_TARGET is ${target}, which is not a target. Add Chipmunk \
before chipmunk_ext." PARENT_SCOPE)
    else()
        # Upstream's targets, made in its src directory, do not pass their headers on.
        get_target_property(source ${target} SOURCE_DIR)
        if(EXISTS "${source}/../include/chipmunk/chipmunk.h")
            get_filename_component(headers "${source}/../include" ABSOLUTE)
        endif()
    endif()

    if(UNIX)
        list(APPEND library m)
    endif()
    set(${links} "${library}" PARENT_SCOPE)
    set(${includes} "${headers}" PARENT_SCOPE)
endfunction()
