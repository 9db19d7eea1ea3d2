#include "symbolize/modules.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "symbolize/mapped_file.h"

static struct hp_code_module *add(struct hp_modules *modules, const char *name, const char *path,
                                  enum hp_module_kind kind, enum hp_name_gap gap)
{
    struct hp_profile *profile = modules->profile;
    struct hp_code_module *module = HP_NEW(struct hp_code_module);
    module->index = HP_PUSH(profile->modules, {.name = hp_intern(&profile->strings, name),
                                               .path = hp_intern(&profile->strings, path),
                                               .build_id = hp_intern(&profile->strings, ""),
                                               .kind = kind,
                                               .gap = gap});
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
    static const char *const system_folders[] = {"/usr/lib", "/lib/", "/lib64/", NULL};
    static const char *const runtimes[] = {"libc.so",   "libm.so", "libstdc++.", "libc++.",
                                           "libgcc_s.", "ld-",     "[",          NULL};
    const char *name = hp_basename(path);
    return (starts_with_any(path, system_folders) && strstr(name, ".so")) ||
                   starts_with_any(name, runtimes)
               ? HP_MODULE_LIBRARY
               : HP_MODULE_PROGRAM;
}

static struct hp_binary *open_vdso(const struct hp_modules *modules, const struct hp_map_event *map)
{
    HP_AUTO(hp_binary)
    struct hp_binary *ours = map->start > UINT32_MAX ? hp_binary_create_vdso() : NULL;
    return ours && (modules->live || hp_build_id_equal(&ours->build_id, &map->build_id))
               ? HP_MOVE(ours)
               : NULL;
}

static struct hp_code_module *open_module(struct hp_modules *modules, const struct hp_event *event,
                                          const char *path, struct hp_code_module *unopened)
{
    enum hp_name_gap gap = HP_GAP_FILE_GONE;
    struct hp_binary *binary = hp_equal(path, "[vdso]")
                                   ? open_vdso(modules, &event->map)
                                   : hp_mapped_file_open(event, modules->live, &gap);
    if (!binary && unopened)
        return unopened;
    struct hp_code_module *module =
        add(modules, hp_basename(path), path, kind_of(path), binary ? HP_GAP_STRIPPED : gap);
    struct hp_module *described = &modules->profile->modules.items[module->index];
    const struct hp_build_id *id = binary ? &binary->build_id : &event->map.build_id;
    HP_AUTO_FREE char *hex = hp_text_hex(id->bytes, id->size);
    described->build_id = hp_intern(&modules->profile->strings, hex);
    if ((module->binary = binary)) {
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
    if (!module || (module->binary ? !hp_binary_unchanged(module->binary) : modules->live)) {
        module = open_module(modules, event, path, module && !module->binary ? module : NULL);
        hp_map_put(&modules->by_identity, who, which, module->index + 1);
    }
    return !module->binary && hp_starts_with(path, "/memfd:") ? NULL : module;
}

struct hp_code_module *hp_modules_add_jit(struct hp_modules *modules, uint32_t pid,
                                          uint64_t started_ns)
{
    struct hp_jit_map *jit = hp_jit_map_create(pid, started_ns, modules->live);
    struct hp_code_module *module =
        add(modules, "[jit]", hp_jit_map_path(jit), HP_MODULE_JIT, HP_GAP_NO_JIT_MAP);
    module->jit = jit;
    return module;
}

struct hp_code_module *hp_modules_special(struct hp_modules *modules, enum hp_module_kind kind)
{
    uint64_t known = hp_map_get(&modules->by_identity, 0, kind);
    if (known)
        return modules->all.items[known - 1];
    const char *name = kind == HP_MODULE_KERNEL ? "[kernel]" : "[unknown]";
    struct hp_code_module *module =
        add(modules, name, name, kind,
            kind == HP_MODULE_KERNEL ? HP_GAP_KERNEL_HIDDEN : HP_GAP_UNMAPPED);
    hp_map_put(&modules->by_identity, 0, kind, module->index + 1);
    return module;
}

void hp_modules_deinit(struct hp_modules *modules)
{
    HP_EACH (module, modules->all) {
        hp_code_rules_destroy((*module)->rules);
        hp_jit_map_destroy((*module)->jit);
        hp_binary_destroy((*module)->binary);
        free(*module);
    }
    free(modules->all.items);
    hp_map_deinit(&modules->by_identity);
}
