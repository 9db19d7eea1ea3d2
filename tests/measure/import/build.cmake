target_link_libraries(import_tests PRIVATE dep::zstd)

# Compiled always, so that it keeps up with the code; only clang can link it.
add_library(perf_fuzzer_entry OBJECT ${CMAKE_CURRENT_LIST_DIR}/fuzz/perf_fuzzer.c)
target_link_libraries(perf_fuzzer_entry PRIVATE hp_measure hp_report)
if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
  add_executable(perf_fuzzer EXCLUDE_FROM_ALL $<TARGET_OBJECTS:perf_fuzzer_entry>)
  target_link_libraries(perf_fuzzer PRIVATE hp_all)
  target_link_options(perf_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
