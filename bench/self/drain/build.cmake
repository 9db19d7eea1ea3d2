add_executable(self_drain drain/drain.c ${PROJECT_SOURCE_DIR}/tests/sampler/made_up_rings.c)
target_link_libraries(self_drain PRIVATE hp_all)
add_dependencies(self_bench self_drain)
