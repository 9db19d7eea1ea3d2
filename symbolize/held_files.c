#include "symbolize/held_files.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/system_files.h"
#include "symbolize/binary_names.h"
#include "symbolize/mapped_file.h"
#include "symbolize/shards/shards.h"
#include "symbolize/stalls/image.h"

enum {
    SPARE_DESCRIPTORS = 32, // for debug files, and for the rest of the program
    FEWEST_WORTH_CLOSING = 8,
    LONGEST_IDLE_MS = 250,
};

void hp_module_drop_readers(struct hp_modules *modules, struct hp_code_module *module)
{
    if ((module->rules || module->image) && modules->shards)
        hp_shards_let_go(modules->shards);
    hp_code_rules_destroy(HP_MOVE(module->rules));
    hp_image_destroy(HP_MOVE(module->image));
}

// Its addresses are named at once, since a file that nothing maps may be overwritten.
static void retire(struct hp_modules *modules, struct hp_code_module *module)
{
    if (module->job && !module->job_is_retired)
        hp_namer_retire(modules->namer, module->job);
    module->job_is_retired = module->job;
}

// Returns true, for HP_KEEP().
static bool let_go(struct hp_modules *modules, struct hp_code_module *module)
{
    hp_module_drop_readers(modules, module);
    HP_AUTO(hp_binary) struct hp_binary *binary = module->binary;
    module->binary = hp_binary_outline(binary);
    retire(modules, module);
    return true;
}

// The vDSO is a copy in memory, which keeps nothing busy.
static bool is_on_disk(const struct hp_code_module *module)
{
    return *module->binary->path != '[';
}

// Scripts run the same tools again and again, and our own libraries keep /usr busy anyway.
static bool may_linger(const struct hp_binary *binary)
{
    struct statx file, system;
    return hp_is_system_file(binary->path) &&
           statx(binary->fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &file) == 0 &&
           statx(AT_FDCWD, "/usr", 0, STATX_MNT_ID, &system) == 0 && file.stx_mask & STATX_MNT_ID &&
           file.stx_mnt_id == system.stx_mnt_id;
}

static bool stays_open(struct hp_modules *modules, struct hp_code_module *module, int64_t now_ns)
{
    if (module->mappings || !is_on_disk(module))
        return true;
    retire(modules, module);
    module->idle_since_ns = module->idle_since_ns ? module->idle_since_ns : now_ns;
    return module->may_linger && now_ns - module->idle_since_ns < LONGEST_IDLE_MS * HP_NS_PER_MS;
}

void hp_modules_close_unmapped(struct hp_modules *modules)
{
    int64_t now_ns = hp_now_ns();
    HP_KEEP(module, modules->held,
            stays_open(modules, *module, now_ns) || !let_go(modules, *module));
}

static bool can_be_found_again(const struct hp_code_module *module)
{
    struct stat status;
    return is_on_disk(module) && fstat(module->binary->fd, &status) == 0 && status.st_nlink;
}

static void make_room(struct hp_modules *modules)
{
    HP_KEEP(module, modules->held, !can_be_found_again(*module) || !let_go(modules, *module));
    hp_namer_close_retired(modules->namer);
}

// A new descriptor is the lowest that is free.
static bool is_near_limit(int fd)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)fd + SPARE_DESCRIPTORS > limit.rlim_cur;
}

struct hp_binary *hp_modules_open_file(struct hp_modules *modules, const struct hp_event *event,
                                       enum hp_name_gap *gap)
{
    struct hp_binary *binary = hp_mapped_file_open(event, modules->origin, gap);
    if (binary ? modules->held.count >= FEWEST_WORTH_CLOSING && is_near_limit(binary->fd)
               : *gap == HP_GAP_NO_DESCRIPTORS) {
        make_room(modules);
        binary = binary ? binary : hp_mapped_file_open(event, modules->origin, gap);
    }
    return binary;
}

static void note_mapping(struct hp_modules *modules, struct hp_code_module *module,
                         const struct hp_event *event)
{
    const char *path = hp_intern(&modules->profile->strings, event->map.path);
    module->mapped_by = *event;
    module->mapped_by.map.path = path;
    module->is_lost = false;
    module->idle_since_ns = 0;
}

void hp_module_hold(struct hp_modules *modules, struct hp_code_module *module,
                    struct hp_binary *binary, const struct hp_event *event)
{
    hp_module_drop_readers(modules, module);
    hp_binary_destroy(module->binary);
    module->binary = binary;
    module->may_linger = may_linger(binary);
    note_mapping(modules, module, event);
    HP_PUSH(modules->held, module);
}

static bool is_same_build(const struct hp_binary *a, const struct hp_binary *b)
{
    return a->status.st_size == b->status.st_size &&
           (hp_build_id_equal(&a->build_id, &b->build_id) ||
            hp_timespec_ns(a->status.st_mtim) == hp_timespec_ns(b->status.st_mtim));
}

bool hp_module_open(struct hp_modules *modules, struct hp_code_module *module)
{
    // The readers of one that lingers have it mapped, and would fault if it has shrunk.
    if (module->idle_since_ns && (module->rules || module->image) &&
        !hp_binary_unchanged(module->binary))
        hp_module_drop_readers(modules, module);
    if (module->binary->fd >= 0 || module->is_lost)
        return !module->is_lost;
    HP_AUTO(hp_binary)
    struct hp_binary *binary = hp_modules_open_file(modules, &module->mapped_by, &module->lost_gap);
    module->is_lost = !binary || !is_same_build(binary, module->binary);
    if (!module->is_lost)
        hp_module_hold(modules, module, HP_MOVE(binary), &module->mapped_by);
    return !module->is_lost;
}

bool hp_module_map_again(struct hp_modules *modules, struct hp_code_module *module,
                         const struct hp_event *event)
{
    note_mapping(modules, module, event);
    if (module->binary->fd >= 0)
        return hp_binary_unchanged(module->binary);
    return hp_module_open(modules, module);
}

struct hp_code_rules *hp_module_rules(struct hp_modules *modules, struct hp_code_module *module)
{
    hp_module_open(modules, module);
    if (!module->rules)
        module->rules = hp_code_rules_create(module->binary, &modules->rule_arena);
    return module->rules;
}

struct hp_image *hp_module_image(struct hp_modules *modules, struct hp_code_module *module)
{
    hp_module_open(modules, module);
    if (!module->image)
        module->image = hp_image_create(module->binary);
    return module->image;
}

struct hp_naming_job *hp_module_job(struct hp_modules *modules, struct hp_code_module *module)
{
    if (!hp_module_open(modules, module)) {
        module->lacks_names = true;
        return NULL;
    }
    if (!module->job)
        module->job = hp_namer_add_module(modules->namer, module->index,
                                          hp_binary_names_create(module->binary));
    else if (module->job_is_retired)
        hp_namer_revive(modules->namer, module->job, hp_binary_names_create(module->binary));
    module->job_is_retired = false;
    return module->job;
}
