file(GLOB guides CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.guide)
hotprof_embed(hp_tma hp_guide_files ${guides})
hotprof_embed(hp_tma hp_guide_methodology_files ${CMAKE_CURRENT_LIST_DIR}/methodology.txt)
