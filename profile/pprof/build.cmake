hotprof_proto(hp_profile ${CMAKE_CURRENT_LIST_DIR}/pprof.proto)
