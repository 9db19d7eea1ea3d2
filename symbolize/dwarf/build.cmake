hotprof_require(libdeflate libdeflate.h libdeflate-dev libdeflate.a)
target_link_libraries(hp_symbolize PUBLIC dep::libdeflate)
