# Loaded on first use, by symbolize/disassembly.c.
hotprof_require(zydis Zydis/Zydis.h libzydis-dev)
target_link_libraries(hp_symbolize PRIVATE dep::zydis)
