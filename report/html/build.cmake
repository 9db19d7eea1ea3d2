# Scripts run in this order; main.js starts the page.
set(page_files page.css elements.js stacks.js flame.js table.js sections.js main.js)
list(TRANSFORM page_files PREPEND ${CMAKE_CURRENT_LIST_DIR}/page/)
hotprof_embed(hp_report hp_page_files ${page_files})
