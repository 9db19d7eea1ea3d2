# The page is tried on the benchmarks of tests/bench.
add_dependencies(views_tests bench_known bench_slower bench_faulty)
