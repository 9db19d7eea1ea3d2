hotprof_folder(hp_ops)
add_executable(hotprof main.c)
target_link_libraries(hotprof PRIVATE hp_all)
