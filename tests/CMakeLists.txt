hotprof_require(criterion criterion/criterion.h libcriterion-dev criterion)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support OBJECT ${support})
target_link_libraries(test_support PUBLIC hp_base dep::criterion)
target_compile_definitions(test_support PUBLIC
  HP_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HP_BUILD_DIR="${PROJECT_BINARY_DIR}")

# Each folder with *_test.c files is one test program. Most profile live programs and judge their
# shares, waits and cache lines, which other work on the machine would change, so they run alone.
set(may_share_machine base import install store symbolize tma)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} * */*)
foreach(path ${entries})
  file(GLOB cases CONFIGURE_DEPENDS ${path}/*_test.c)
  if(cases)
    get_filename_component(folder ${path} NAME)
    file(GLOB sources CONFIGURE_DEPENDS ${path}/*.c)
    add_executable(${folder}_tests ${sources})
    target_link_libraries(${folder}_tests PRIVATE hp_all test_support)
    add_dependencies(${folder}_tests hotprof)
    add_test(NAME ${folder} COMMAND ${folder}_tests --jobs 1)
    set_tests_properties(${folder} PROPERTIES TIMEOUT 900)
    if(NOT folder IN_LIST may_share_machine)
      set_tests_properties(${folder} PROPERTIES RUN_SERIAL ON)
    endif()
  endif()
endforeach()

file(GLOB_RECURSE extras CONFIGURE_DEPENDS */build.cmake)
foreach(extra ${extras})
  include(${extra})
endforeach()
