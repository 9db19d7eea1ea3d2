#include "symbolize/recorded_kernel.h"

#include "base/cursor.h"
#include "base/files.h"
#include "base/text.h"
#include "symbolize/binary.h"
#include "symbolize/origin.h"

static const void *take_padded(struct hp_cursor *notes, uint64_t size)
{
    return hp_take(notes, (size + 3) / 4 * 4);
}

// `path` holds bare ELF notes.
static bool notes_give_build_id(const char *path, const struct hp_build_id *wanted)
{
    size_t size = 0;
    HP_AUTO_FREE char *bytes = hp_read_file(&size, "%s", path);
    for (struct hp_cursor notes = hp_cursor_over(bytes, bytes ? size : 0); notes.left;) {
        uint32_t name_size = hp_take_u32(&notes), id_size = hp_take_u32(&notes);
        uint32_t type = hp_take_u32(&notes);
        const char *name = take_padded(&notes, name_size);
        const void *id_bytes = take_padded(&notes, id_size);
        if (name && id_bytes && type == NT_GNU_BUILD_ID && name_size == sizeof(ELF_NOTE_GNU) &&
            !memcmp(name, ELF_NOTE_GNU, name_size)) {
            struct hp_build_id id = {.size = HP_MIN(id_size, HP_BUILD_ID_MAX)};
            memcpy(id.bytes, id_bytes, id.size);
            return hp_build_id_equal(&id, wanted);
        }
    }
    return false;
}

// perf's copy of the table comes first: it outlives a reboot, and is quicker to read.
static struct hp_name_source *core_names(struct hp_recorded_kernel *kernel,
                                         const struct hp_origin *origin,
                                         const struct hp_map_event *map)
{
    bool runs_here = map->build_id.size ? notes_give_build_id("/sys/kernel/notes", &map->build_id)
                                        : !origin->host || hp_origin_is_this_kernel(origin);
    if (runs_here && !kernel->running)
        kernel->running = hp_kallsyms_create(HP_KALLSYMS_PATH);
    HP_AUTO_FREE char *cached = hp_perf_cache_path(&map->build_id, "kallsyms");
    struct hp_kernel_anchor anchor = {
        .address = map->file_offset,
        .name = map->path + strlen(HP_KERNEL_PATH),
        .module = "",
        .second_choice = runs_here ? hp_kallsyms_share(kernel->running) : NULL,
    };
    return hp_kernel_names_create(hp_kallsyms_create(cached), &anchor);
}

// "/lib/modules/6.1/snd-pcm.ko.xz" and "[snd_pcm]" are both snd_pcm.
static char *module_name(const char *path)
{
    const char *start = hp_basename(path) + (*path == '[' && !strchr(path, '/'));
    char *name = hp_strndup(start, strcspn(start, ".]"));
    for (char *dash; (dash = strchr(name, '-'));)
        *dash = '_';
    return name;
}

struct hp_name_source *hp_recorded_kernel_names(struct hp_recorded_kernel *kernel,
                                                const struct hp_origin *origin,
                                                const struct hp_map_event *map)
{
    if (hp_starts_with(map->path, HP_KERNEL_PATH))
        return core_names(kernel, origin, map);
    HP_AUTO_FREE char *name = module_name(map->path);
    HP_AUTO_FREE char *notes = hp_format("/sys/module/%s/notes/.note.gnu.build-id", name);
    if (!kernel->running || !*name ||
        (map->build_id.size && !notes_give_build_id(notes, &map->build_id)))
        return NULL;
    return hp_kernel_names_create(
        hp_kallsyms_share(kernel->running),
        &(struct hp_kernel_anchor){.address = map->start, .module = name});
}

void hp_recorded_kernel_deinit(struct hp_recorded_kernel *kernel)
{
    hp_kallsyms_release(HP_MOVE(kernel->running));
}
