hotprof_require(libpfm perfmon/pfmlib.h libpfm4-dev)
hotprof_folder(hp_profile dep::libpfm)
