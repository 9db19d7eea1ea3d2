# The programs that the tests run are built once, as bench_<name>.
function(bench_test_program name source)
  add_executable(bench_${name} bench/programs/${source})
  target_compile_options(bench_${name} PRIVATE -O2 -g -fno-sanitize=all ${ARGN})
  target_link_libraries(bench_${name} PRIVATE hotprof::bench)
  add_dependencies(bench_tests bench_${name})
endfunction()

bench_test_program(known known.c)
bench_test_program(slower known.c -DSPIN_US=60)
bench_test_program(unoptimised known.c -O0)
bench_test_program(steady flushing.c -DFLUSHES=0)
bench_test_program(flushing flushing.c -DFLUSHES=1)
bench_test_program(faulty faulty.c)
bench_test_program(own_main own_main.c)
bench_test_program(misleading misleading.c)
target_sources(bench_tests PRIVATE ${PROJECT_SOURCE_DIR}/bench/harness/stepper.c
               ${PROJECT_SOURCE_DIR}/bench/harness/floors.c)
