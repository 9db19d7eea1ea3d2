add_executable(self_fill_store ${CMAKE_CURRENT_LIST_DIR}/fill_store.c)
target_link_libraries(self_fill_store PRIVATE hp_all)
add_dependencies(self_bench self_fill_store)
