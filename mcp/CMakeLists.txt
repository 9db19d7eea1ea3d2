hotprof_require(microhttpd microhttpd.h libmicrohttpd-dev)
hotprof_folder(hp_measure hp_report dep::microhttpd)
