# Forces redirect.h into each file of whatever links `target`. The flag is one word, since CMake would
# merge the `-include` of two words with one of the game's own.
function(cpx_add_redirect_flag target)
    set(option -include)
    if(MSVC)
        set(option /FI)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
                 "$<$<COMPILE_LANGUAGE:C,CXX,OBJC,OBJCXX>:${option}chipmunk_ext/redirect.h>")
endfunction()
