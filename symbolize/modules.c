#include "symbolize/modules.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/system_files.h"
#include "base/text.h"
#include "symbolize/held_files.h"
#include "symbolize/mapped_file.h"

static struct hp_code_module *add(struct hp_modules *modules, const char *name, const char *path,
                                  enum hp_module_kind kind, enum hp_name_gap gap)
{
    struct hp_profile *profile = modules->profile;
    struct hp_code_module *module = HP_NEW(struct hp_code_module);
    module->index =
        HP_PUSH(profile->modules, {.name = hp_intern(&profile->strings, name),
                                   .path = hp_intern(&profile->strings, path),
                                   .build_id = hp_intern(&profile->strings, ""),
                                   .kind = kind,
                                   .gap = gap,
                                   .evidence.traits = geteuid() ? 0 : HP_TRAIT_READ_AS_ROOT});
    HP_PUSH(modules->all, module);
    return module;
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !hp_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes;
}

static enum hp_module_kind kind_of(const char *path)
{
    return hp_is_system_library(path) ? HP_MODULE_LIBRARY : HP_MODULE_PROGRAM;
}

static void set_build_id(struct hp_modules *modules, const struct hp_code_module *module,
                         const struct hp_build_id *id)
{
    HP_AUTO_FREE char *hex = hp_text_hex(id->bytes, id->size);
    modules->profile->modules.items[module->index].build_id =
        hp_intern(&modules->profile->strings, hex);
}

static struct hp_code_module *open_module(struct hp_modules *modules, const struct hp_event *event,
                                          const char *path, struct hp_code_module *unopened)
{
    enum hp_name_gap gap;
    struct hp_binary *binary = hp_modules_open_file(modules, event, &gap);
    if (!binary && unopened)
        return unopened;
    struct hp_code_module *module =
        add(modules, hp_basename(path), path, kind_of(path), binary ? HP_GAP_STRIPPED : gap);
    struct hp_module *described = &modules->profile->modules.items[module->index];
    set_build_id(modules, module, binary ? &binary->build_id : &event->map.build_id);
    if (binary) {
        hp_module_hold(modules, module, binary, event);
        described->mtime_ns = hp_timespec_ns(binary->status.st_mtim);
        described->size = binary->status.st_size;
    }
    return module;
}

struct hp_code_module *hp_modules_for_mapping(struct hp_modules *modules,
                                              const struct hp_event *event)
{
    static const char *const anonymous[] = {"//anon",         "[anon",     "[heap", "[stack",
                                            "/anon_hugepage", "/dev/zero", "/SYSV", NULL};
    const struct hp_map_event *map = &event->map;
    if (!*map->path || starts_with_any(map->path, anonymous))
        return NULL;

    HP_AUTO_FREE char *path = hp_mapped_path(map);
    uint64_t which = map->inode ^ map->generation << 32 ^ map->device << 48;
    if (map->build_id.size)
        memcpy(&which, map->build_id.bytes, sizeof(which));
    // 32-bit processes have another vDSO.
    uint64_t who = hp_pair(hp_string_id(hp_intern(&modules->profile->strings, path)) + 1,
                           path[0] == '[' && map->start <= UINT32_MAX);
    uint64_t known = hp_map_get(&modules->by_identity, who, which);
    struct hp_code_module *module = known ? modules->all.items[known - 1] : NULL;

    // A live file that could not be reached through one process may be through the next.
    bool is_stale = module && (module->binary ? !hp_module_map_again(modules, module, event)
                                              : !modules->origin);
    if (!module || is_stale) {
        module = open_module(modules, event, path, module && !module->binary ? module : NULL);
        hp_map_put(&modules->by_identity, who, which, module->index + 1);
    }
    return !module->binary && hp_starts_with(path, "/memfd:") ? NULL : module;
}

struct hp_code_module *hp_modules_add_jit(struct hp_modules *modules, uint32_t pid,
                                          uint64_t started_ns, struct hp_jit_heritage heritage)
{
    struct hp_jit_map *jit = hp_jit_map_create(pid, started_ns, !modules->origin, heritage);
    struct hp_code_module *module =
        add(modules, "[jit]", hp_jit_map_path(jit), HP_MODULE_JIT, HP_GAP_NO_JIT_MAP);
    module->jit = jit;
    if (!modules->origin) {
        HP_AUTO_FREE char *link = hp_format("/proc/%u/cwd", pid), *directory = realpath(link, NULL);
        struct hp_module_evidence *evidence = &hp_module_in_profile(modules, module)->evidence;
        evidence->pid = pid;
        evidence->directory = directory ? hp_intern(&modules->profile->strings, directory) : NULL;
    }
    return module;
}

struct hp_code_module *hp_modules_add_language(struct hp_modules *modules, const char *name,
                                               enum hp_runtime runtime)
{
    struct hp_code_module *module = add(modules, name, name, HP_MODULE_JIT, HP_GAP_FRAMES_UNREAD);
    hp_module_in_profile(modules, module)->evidence.runtime = runtime;
    return module;
}

static struct hp_code_module *add_kernel_code(struct hp_modules *modules, const char *path)
{
    return add(modules, hp_basename(path), path, HP_MODULE_KERNEL, HP_GAP_KERNEL_HIDDEN);
}

// A recording keeps perf's name for its kernel.
static struct hp_code_module *kernel_of(struct hp_modules *modules)
{
    if (modules->kernel)
        return modules->kernel;
    modules->kernel = add_kernel_code(modules, modules->origin ? HP_KERNEL_PATH : "[kernel]");
    if (!modules->origin)
        modules->kernel->kernel_names =
            hp_kernel_names_create(hp_kallsyms_create(HP_KALLSYMS_PATH), NULL);
    return modules->kernel;
}

void hp_modules_map_kernel(struct hp_modules *modules, const struct hp_map_event *map)
{
    if (!modules->origin)
        return;
    bool is_core = hp_starts_with(map->path, HP_KERNEL_PATH);
    struct hp_code_module *module =
        is_core ? kernel_of(modules) : add_kernel_code(modules, map->path);
    if (!module->kernel_names && !module->job) {
        module->kernel_names =
            hp_recorded_kernel_names(&modules->recorded_kernel, modules->origin, map);
        set_build_id(modules, module, &map->build_id);
    }
    // Old recordings stretch the kernel's mapping down over user space.
    uint64_t start = is_core ? HP_MAX(map->start, map->file_offset) : map->start;
    if (start)
        hp_ranges_paint(&modules->kernel_ranges,
                        (struct hp_range){start, map->start + map->length, module->index});
}

struct hp_code_module *hp_modules_in_kernel(struct hp_modules *modules, uint64_t address)
{
    const struct hp_range *range = hp_ranges_find(&modules->kernel_ranges, address);
    if (range)
        return modules->all.items[range->value];
    // A precise sample at the edge of a system call can pair one side's mode with the other's code.
    bool has_kernel = modules->kernel || !modules->origin;
    return has_kernel && address >> 63 ? kernel_of(modules) : hp_modules_unknown(modules);
}

struct hp_code_module *hp_modules_unknown(struct hp_modules *modules)
{
    if (!modules->unknown)
        modules->unknown =
            add(modules, "[unknown]", "[unknown]", HP_MODULE_UNKNOWN, HP_GAP_UNMAPPED);
    return modules->unknown;
}

struct hp_code_module *hp_modules_skipped(struct hp_modules *modules)
{
    if (!modules->skipped)
        modules->skipped =
            add(modules, "[skipped]", "[skipped]", HP_MODULE_UNKNOWN, HP_GAP_CALLER_SKIPPED);
    return modules->skipped;
}

void hp_modules_deinit(struct hp_modules *modules)
{
    hp_namer_destroy(modules->namer);
    HP_EACH (module, modules->all) {
        if ((*module)->kernel_names)
            (*module)->kernel_names->destroy((*module)->kernel_names);
        hp_module_drop_readers(modules, *module);
        hp_jit_map_destroy((*module)->jit);
        hp_binary_destroy((*module)->binary);
        free(*module);
    }
    free(modules->all.items);
    free(modules->held.items);
    hp_arena_deinit(&modules->rule_arena);
    hp_map_deinit(&modules->by_identity);
    free(modules->kernel_ranges.items);
    hp_recorded_kernel_deinit(&modules->recorded_kernel);
}
