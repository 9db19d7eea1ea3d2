hotprof_require(uuid uuid/uuid.h uuid-dev uuid)
hotprof_folder(hp_base dep::uuid)
