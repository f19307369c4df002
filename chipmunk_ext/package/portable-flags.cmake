# Sets the variable named `flags` to what Chipmunk, the library and the game are all compiled with
# in a portable build.
function(cpx_portable_flags flags)
    if(MSVC)
        set(${flags} -DCPX_PORTABLE /fp:precise PARENT_SCOPE)
        return()
    endif()
    # gcc's vectoriser fuses multiplies and adds even when contraction is off.
    set(all -DCPX_PORTABLE -fno-fast-math -ffp-contract=off -fno-tree-vectorize
            -fno-tree-slp-vectorize)
    if(CMAKE_SIZEOF_VOID_P EQUAL 4)
        if(CMAKE_C_COMPILER_LOADED)
            include(CheckSymbolExists)
            check_symbol_exists(__i386__ "" CPX_IS_I386)
        else()
            include(CheckCXXSymbolExists)
            check_cxx_symbol_exists(__i386__ "" CPX_IS_I386)
        endif()
        if(CPX_IS_I386)
            list(APPEND all -msse2 -mfpmath=sse)
        endif()
    endif()
    set(${flags} ${all} PARENT_SCOPE)
endfunction()

# Sets the variable named `flags` to what the game is linked with. Saves and hashes take anything
# under 65,536 for a number, and Emscripten puts variables there.
function(cpx_portable_link_flags flags)
    set(${flags} "" PARENT_SCOPE)
    if(EMSCRIPTEN)
        set(${flags} -sGLOBAL_BASE=65536 PARENT_SCOPE)
    endif()
endfunction()
