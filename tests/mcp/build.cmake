# Compiled always, so that it keeps up with the code; only clang can link it.
add_library(mcp_fuzzer_entry OBJECT ${CMAKE_CURRENT_LIST_DIR}/fuzz/messages.c)
target_link_libraries(mcp_fuzzer_entry PRIVATE hp_mcp)
if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
  add_executable(mcp_fuzzer EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/exchange.c)
  target_link_libraries(mcp_fuzzer PRIVATE mcp_fuzzer_entry hp_all)
  target_link_options(mcp_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
