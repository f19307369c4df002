# The suite, for CPX_BUILD_TESTS: ctest runs each file as a test, through the toolchain's emulator if
# it has one. It needs gcc or clang but not Check, whose place platforms/runner takes.
set(library "${PROJECT_SOURCE_DIR}")

# The library as the tests link it: static, and with its assertions on.
add_library(cpx-checked STATIC)
cpx_add_sources(cpx-checked)
foreach(property INCLUDE_DIRECTORIES COMPILE_OPTIONS LINK_LIBRARIES SYSTEM_INCLUDE_DIRECTORIES)
    get_target_property(value chipmunk_ext INTERFACE_${property})
    # The suites that want redirect.h include it themselves.
    list(FILTER value EXCLUDE REGEX "redirect\\.h")
    if(value)
        set_target_properties(cpx-checked PROPERTIES ${property} "${value}"
                                                     INTERFACE_${property} "${value}")
    endif()
endforeach()
if(CPX_PORTABLE)
    target_sources(cpx-checked PRIVATE $<TARGET_OBJECTS:chipmunk_ext_chipmunk>)
endif()
target_compile_definitions(cpx-checked PRIVATE CPX_ASSERTIONS)
target_compile_options(cpx-checked PUBLIC -std=c11 -fno-fast-math -ffp-contract=off)

# As in rules.mk, two of its files are built again to call the tests' stand-ins, and hide its own.
add_library(cpx-faked OBJECT ${library}/src/base/memory.c ${library}/src/physics/compatible.c)
target_link_libraries(cpx-faked PRIVATE cpx-checked)
target_compile_options(cpx-faked PRIVATE -include${CMAKE_CURRENT_SOURCE_DIR}/support/allocator.h)
target_compile_definitions(cpx-faked PRIVATE cpcalloc=countedCalloc cprealloc=countedRealloc)
foreach(name MomentForBox BodyGetType ShapeSetCollisionType SpaceStep)
    target_compile_definitions(cpx-faked PRIVATE cp${name}=fake${name})
endforeach()

# A folder with rules of its own is another program. The demo's tests stay with the demo, in make.
file(GLOB files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS */*.c)
file(GLOB others RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */rules.mk)
list(TRANSFORM others REPLACE "rules\\.mk$" "")
list(JOIN others "|" others)
list(FILTER files EXCLUDE REGEX "^(${others}|demo/|support/main\\.c|support/scene_rig\\.c)")

find_package(Threads REQUIRED)
add_executable(cpx-tests ${files} platforms/runner/runner.c $<TARGET_OBJECTS:cpx-faked>)
target_include_directories(cpx-tests BEFORE PRIVATE platforms/runner)
target_link_libraries(cpx-tests PRIVATE cpx-checked Threads::Threads)

foreach(file IN LISTS files)
    file(STRINGS ${file} tests REGEX "^([A-Z]+_)?TEST\\(")
    if(NOT tests)
        continue()
    endif()
    get_filename_component(suite ${file} NAME_WE)
    set(mode "")
    if(file MATCHES "^dropin/")
        set(mode apart)
    endif()
    add_test(NAME ${suite} COMMAND cpx-tests ${suite} ${mode})
    # Tests name their files from the top of the checkout. After some crashes wine exits with 0.
    set_tests_properties(${suite} PROPERTIES WORKING_DIRECTORY "${library}/.."
                                             PASS_REGULAR_EXPRESSION "tests, all passed")
endforeach()

if(CPX_PORTABLE)
    add_executable(cpx-golden platforms/golden.c platforms/game.c platforms/levels.c
                              platforms/match.c platforms/files.c)
    target_link_libraries(cpx-golden PRIVATE cpx-checked)

    file(GLOB demo CONFIGURE_DEPENDS ../demo/scenes/*.c ../demo/play/*.c ../demo/duel/*.c)
    add_executable(cpx-released released/check.c released/players.c ${demo})
    target_link_libraries(cpx-released PRIVATE cpx-checked)
endif()
