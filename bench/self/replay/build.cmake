add_executable(self_replay ${CMAKE_CURRENT_LIST_DIR}/replay.c)
target_link_libraries(self_replay PRIVATE hp_all)
add_dependencies(self_bench self_replay)
