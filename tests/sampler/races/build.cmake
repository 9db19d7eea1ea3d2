# It stands alone, since Criterion cannot run under ThreadSanitizer.
add_executable(harvest_races sampler/races/harvest_races.c sampler/made_up_rings.c)
target_link_libraries(harvest_races PRIVATE hp_all)
add_dependencies(harvest_races hotprof)
add_test(NAME harvest_races COMMAND harvest_races)
set_tests_properties(harvest_races PROPERTIES TIMEOUT 120)
