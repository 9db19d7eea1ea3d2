target_link_libraries(import_tests PRIVATE dep::zstd)

# The seeded tests call this entry too.
target_sources(import_tests PRIVATE ${CMAKE_CURRENT_LIST_DIR}/fuzz/formats_fuzzer.c)

# Compiled always, so that they keep up with the code; only clang can link them.
foreach(name perf formats)
  add_library(${name}_fuzzer_entry OBJECT ${CMAKE_CURRENT_LIST_DIR}/fuzz/${name}_fuzzer.c)
  target_link_libraries(${name}_fuzzer_entry PRIVATE hp_measure hp_report)
  if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
    add_executable(${name}_fuzzer EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${name}_fuzzer_entry>)
    target_link_libraries(${name}_fuzzer PRIVATE hp_all)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
