#include "symbolize/shards/paths.h"

enum {
    SLOTS = 1024 // threads may share one, which only makes it less useful
};

struct hp_path {
    HP_VEC(struct turn {
        hp_code_key key;
        uint32_t node;
    }) turns; // outermost first
};

uint32_t hp_paths_add(struct hp_paths *paths, struct hp_sites *sites, uint32_t tid,
                      const struct hp_walk_job *walked)
{
    if (!paths->by_thread)
        paths->by_thread = hp_alloc(SLOTS, sizeof(*paths->by_thread));
    struct hp_path *path = &paths->by_thread[tid % SLOTS];
    // The outermost frame decides this, so stacks that share it agree.
    uint32_t root = walked->outcome == HP_WALKED_WHOLE ? HP_STACK_COMPLETE : HP_STACK_TRUNCATED;
    const hp_code_key *keys = walked->keys.items;
    size_t count = walked->keys.count, shared = 0, shareable = HP_MIN(path->turns.count, count);
    HP_RESERVE(path->turns, count);
    struct turn *turns = path->turns.items;
    while (shared < shareable && turns[shared].key == keys[count - 1 - shared])
        shared++;

    path->turns.count = count;

    uint32_t node = shared ? turns[shared - 1].node : root;
    for (size_t i = shared; i < count; i++) {
        hp_code_key key = keys[count - 1 - i];
        node =
            hp_profile_add_stack(sites->modules->profile, node,
                                 hp_sites_locate(sites, hp_key_module(key), hp_key_address(key)));
        turns[i] = (struct turn){key, node};
    }
    return node;
}

void hp_paths_deinit(struct hp_paths *paths)
{
    for (size_t i = 0; paths->by_thread && i < SLOTS; i++)
        free(paths->by_thread[i].turns.items);
    free(paths->by_thread);
}
