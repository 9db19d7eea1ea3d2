include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# An archive, so that the harness takes only the parts of these folders that it calls.
add_library(bench_support STATIC
  $<TARGET_OBJECTS:hp_base> $<TARGET_OBJECTS:hp_sampler> $<TARGET_OBJECTS:hp_tma>
  $<TARGET_OBJECTS:hp_profile>)
target_link_libraries(bench_support INTERFACE $<TARGET_PROPERTY:hp_base,LINK_LIBRARIES>
                      $<TARGET_PROPERTY:hp_profile,LINK_LIBRARIES>)

file(GLOB sources CONFIGURE_DEPENDS harness/*.c)
add_library(bench_harness OBJECT ${sources})
target_include_directories(bench_harness PUBLIC include)
target_link_libraries(bench_harness PUBLIC bench_support)

# Shared, so that a benchmark needs no other library's development files.
add_library(hotprof-bench SHARED $<TARGET_OBJECTS:bench_harness>)
target_link_libraries(hotprof-bench PRIVATE bench_support)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/package/exports.map)
target_link_options(hotprof-bench PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections)
set_target_properties(hotprof-bench PROPERTIES
  EXPORT_NAME bench_core VERSION 1.${PROJECT_VERSION_MINOR} SOVERSION 1 LINK_DEPENDS ${exports})
target_include_directories(hotprof-bench INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_library(hotprof-bench-main STATIC main.c)
target_link_libraries(hotprof-bench-main PUBLIC hotprof-bench)
set_target_properties(hotprof-bench-main PROPERTIES EXPORT_NAME bench)
add_library(hotprof::bench ALIAS hotprof-bench-main)

# The programs that `hotprof doctor --verify` runs. Their kernels have their character only when they
# are optimised and not instrumented.
add_executable(hotprof-kernels examples/kernels.c main.c)
add_executable(hotprof-probe examples/probe.c)
set_target_properties(hotprof-probe PROPERTIES ENABLE_EXPORTS ON)
set_source_files_properties(examples/kernels.c examples/probe.c
                            PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")
target_link_libraries(hotprof-kernels PRIVATE bench_harness)
set(kernels_dir ${CMAKE_INSTALL_LIBEXECDIR}/hotprof)
cmake_path(ABSOLUTE_PATH kernels_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full)
file(RELATIVE_PATH kernels_from_bindir ${CMAKE_INSTALL_FULL_BINDIR} ${full})
set_source_files_properties(${PROJECT_SOURCE_DIR}/measure/verify.c TARGET_DIRECTORY hp_measure
  PROPERTIES COMPILE_DEFINITIONS HP_KERNELS_FROM_BINDIR="${kernels_from_bindir}")
add_dependencies(hotprof hotprof-kernels hotprof-probe hotprof-bench-main)

file(RELATIVE_PATH includedir_from_libdir
     ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(package/hotprof-bench.pc.in hotprof-bench.pc @ONLY)
write_basic_package_version_file(hotprof-config-version.cmake COMPATIBILITY AnyNewerVersion)

set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hotprof)
install(TARGETS hotprof-bench hotprof-bench-main EXPORT hotprof)
install(TARGETS hotprof-kernels hotprof-probe DESTINATION ${kernels_dir})
install(FILES include/hotprof/bench.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hotprof)
install(FILES examples/kernels.c examples/kernels.h DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hotprof-bench.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(EXPORT hotprof NAMESPACE hotprof:: FILE hotprof-config.cmake DESTINATION ${cmake_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hotprof-config-version.cmake DESTINATION ${cmake_dir})
