# Each C file here is a helper program of the benchmarks, built as self_<name>.
add_custom_target(self_bench DEPENDS hotprof)
file(GLOB helpers CONFIGURE_DEPENDS *.c)
foreach(source ${helpers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(self_${name} ${source})
  target_link_libraries(self_${name} PRIVATE Threads::Threads)
  add_dependencies(self_bench self_${name})
endforeach()

file(GLOB extras CONFIGURE_DEPENDS */build.cmake)
foreach(extra ${extras})
  include(${extra})
endforeach()
