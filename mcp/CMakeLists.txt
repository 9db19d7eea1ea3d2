hotprof_require(microhttpd microhttpd.h libmicrohttpd-dev)
hotprof_folder(hp_ops dep::microhttpd)
