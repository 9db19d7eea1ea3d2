hotprof_folder(hp_symbolize hp_tma dep::sqlite)
