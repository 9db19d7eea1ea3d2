hotprof_folder(hp_base)
