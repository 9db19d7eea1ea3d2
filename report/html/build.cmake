# Scripts run in this order; main.js starts the page.
set(page_files page.css elements.js figures.js address.js unpack.js recording.js costs.js graph.js
               palette.js flame.js changes.js explorer.js table.js flame_section.js
               histogram.js timeline.js
               listing.js function_panel.js functions.js causes.js threads.js topdown.js
               benchmarks.js comparison.js heading.js main.js)
list(TRANSFORM page_files PREPEND ${CMAKE_CURRENT_LIST_DIR}/page/)
hotprof_embed(hp_report hp_page_files ${page_files})
