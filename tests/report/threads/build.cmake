# See docs/threads.md for how to run it.
if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
  add_executable(perfetto_fuzzer EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/fuzz_target.c)
  target_link_options(perfetto_fuzzer PRIVATE -fsanitize=fuzzer)
  foreach(folder base profile sampler store)
    target_link_libraries(perfetto_fuzzer PRIVATE hp_${folder})
  endforeach()
endif()
