file(GLOB models CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.tma)
hotprof_embed(hp_tma hp_tma_model_files ${models})
