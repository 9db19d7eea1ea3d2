hotprof_require(libdeflate libdeflate.h libdeflate-dev NAMES libdeflate.a deflate)
hotprof_require(dwarf_zstd zstd.h libzstd-dev zstd)
hotprof_require(libdebuginfod elfutils/debuginfod.h libdebuginfod-dev)
target_link_libraries(hp_symbolize PUBLIC dep::libdeflate dep::dwarf_zstd dep::libdebuginfod)
