# What `cmake --install` and the Debian package hold, besides the benchmark library.
install(TARGETS hotprof)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY mcp/examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY mcp/python/hotprof mcp/python/uprof_mcp DESTINATION lib/python3/dist-packages
        PATTERN __pycache__ EXCLUDE)

function(hotprof_install_generated kind destination)
  get_filename_component(folder ${destination} DIRECTORY)
  get_filename_component(name ${destination} NAME)
  install(FILES ${PROJECT_BINARY_DIR}/hotprof.${kind}
          DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${folder} RENAME ${name})
endfunction()
hotprof_install_generated(man man/man1/hotprof.1)
hotprof_install_generated(bash bash-completion/completions/hotprof)
hotprof_install_generated(fish fish/vendor_completions.d/hotprof.fish)
# Debian's zsh looks in the first under /usr, and every zsh in the second under /usr/local.
hotprof_install_generated(zsh zsh/vendor-completions/_hotprof)
hotprof_install_generated(zsh zsh/site-functions/_hotprof)

# Only on request, since these names may belong to the tools themselves:
# cmake --install build --component compat
foreach(name topdown uprof-profiler-mcp)
  file(CREATE_LINK hotprof ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${name} TYPE BIN COMPONENT compat EXCLUDE_FROM_ALL)
endforeach()

# dpkg-shlibdeps finds what is linked. What is loaded on first use is named differently in each
# release, so it is taken from what its development package depends on.
set(loaded_on_first_use "")
foreach(library libpfm4 libpq libmicrohttpd libzydis libdebuginfod)
  execute_process(COMMAND dpkg-query -W -f "\${Depends}" ${library}-dev
                  OUTPUT_VARIABLE needs ERROR_QUIET)
  string(REGEX MATCH "${library}[a-z0-9.]*" package "${needs}")
  list(APPEND loaded_on_first_use ${package})
endforeach()
list(JOIN loaded_on_first_use ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hotprof authors")
set(CPACK_PACKAGE_DESCRIPTION "Finds hotspots, top-down bottlenecks and per-thread utilisation, and compares
runs. It works from a terminal, as an MCP server and as a benchmark harness.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libc6-dbg, python3")
include(CPack)
