hotprof_require(criterion criterion/criterion.h libcriterion-dev criterion)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support OBJECT ${support})
target_link_libraries(test_support PUBLIC hp_base dep::criterion)
target_compile_definitions(test_support PUBLIC
  HP_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HP_BUILD_DIR="${PROJECT_BINARY_DIR}")

# Each folder with *_test.c files is one test program. Its tests run one at a time, because many
# measure shares of CPU time.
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
    set_tests_properties(${folder} PROPERTIES TIMEOUT 600)
  endif()
endforeach()

# Two programs may run at once, the longest first; but some need a machine that is otherwise quiet.
add_test(NAME record_alone COMMAND record_tests --jobs 1 --filter "alone/*")
set_tests_properties(record PROPERTIES COST 2 ENVIRONMENT "CRITERION_TEST_PATTERN=!(alone)/*")
add_test(NAME stalls_alone COMMAND stalls_tests --jobs 1 --filter "*/sharing_*")
set_tests_properties(stalls PROPERTIES ENVIRONMENT "CRITERION_TEST_PATTERN=*/!(sharing_*)")
add_test(NAME python_alone COMMAND python_tests --jobs 1 --filter "*/each_sample_*")
set_tests_properties(python PROPERTIES ENVIRONMENT "CRITERION_TEST_PATTERN=*/!(each_sample_*)")
add_test(NAME runtimes_alone COMMAND runtimes_tests --jobs 1 --filter "*/java_is_named_compiled*")
set_tests_properties(runtimes PROPERTIES
                     ENVIRONMENT "CRITERION_TEST_PATTERN=*/!(java_is_named_compiled*)")
set_tests_properties(tma mcp PROPERTIES COST 1)
set_tests_properties(bench threads record_alone stalls_alone python_alone runtimes_alone
                     PROPERTIES RUN_SERIAL ON)

file(GLOB_RECURSE extras CONFIGURE_DEPENDS */build.cmake)
foreach(extra ${extras})
  include(${extra})
endforeach()
