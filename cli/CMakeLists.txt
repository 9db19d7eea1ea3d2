hotprof_folder(hp_measure hp_report)
add_executable(hotprof main.c)
target_link_libraries(hotprof PRIVATE hp_all)

foreach(kind man bash zsh fish)
  add_custom_command(TARGET hotprof POST_BUILD
    COMMAND hotprof generate ${kind} -o ${PROJECT_BINARY_DIR}/hotprof.${kind})
endforeach()
