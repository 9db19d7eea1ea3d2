hotprof_proto(hp_report ${CMAKE_CURRENT_LIST_DIR}/pprof.proto)
