#include "symbolize/dwarf/debug_info.h"

#include <dwarf.h>

#include "base/cursor.h"
#include "base/files.h"

static void note_gap(struct hp_debug_info *info, enum hp_debug_role role, enum hp_debug_gap gap,
                     const char *path)
{
    if (info->gap || !gap)
        return;
    info->gap = gap;
    info->gap_role = role;
    info->gap_path = hp_strdup(path);
}

// `name` is absolute, or relative to the folder of `neighbour`.
static char *path_beside(const char *neighbour, const char *name)
{
    return hp_format("%.*s%s", *name == '/' ? 0 : (int)(hp_basename(neighbour) - neighbour),
                     neighbour, name);
}

static void prepare(struct hp_dwarf_part *part)
{
    part->sections = hp_dwarf_sections_prepare(part->file.elf, part->file.fd, HP_DWARF_FOR_NAMING);
}

static void part_deinit(struct hp_dwarf_part *part)
{
    hp_debug_file_deinit(&part->file);
    hp_dwarf_sections_deinit(&part->sections);
}

// The link is a path and a build id. It is hidden from libdw, which would take any file there.
static void find_shared(struct hp_debug_info *info)
{
    Elf *elf = info->elf;
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(hp_elf_section(elf, ".gnu_debugaltlink", &header), NULL);
    struct hp_debug_proof proof = {0};
    const char *name;
    if (data) {
        struct hp_cursor link = hp_cursor_over(data->d_buf, data->d_size);
        name = hp_take_string(&link);
        proof.id.size = HP_MIN(link.left, HP_BUILD_ID_MAX);
        if (proof.id.size)
            memcpy(proof.id.bytes, link.next, proof.id.size);
        data->d_size = 0;
    } else if ((data = elf_getdata(hp_elf_section(elf, ".debug_sup", &header), NULL))) {
        struct hp_cursor link = hp_cursor_over(data->d_buf, data->d_size);
        hp_take(&link, 3); // DWARF 5's form starts with a version and a flag
        name = hp_take_string(&link);
    } else {
        return;
    }
    struct hp_debug_file *file = &info->shared.file;
    const struct hp_binary *binary = info->files->binary;
    HP_AUTO_FREE char *real = realpath(info->path, NULL); // a build id's path is often a link
    hp_debug_file_try(file, binary, path_beside(real ? real : info->path, name), &proof);
    hp_debug_file_try_id(file, binary, &proof.id);
    if (info->files->may_fetch)
        hp_debug_file_fetch(file, &proof.id);
    note_gap(info, HP_DEBUG_SHARED, file->gap, file->path);
}

void hp_debug_info_init(struct hp_debug_info *info, struct hp_elf_files *files)
{
    Elf *elf = hp_elf_files_with_dwarf(files, "info");
    *info = (struct hp_debug_info){.files = files,
                                   .elf = elf,
                                   .fd = hp_elf_files_fd(files, elf),
                                   .path = elf == files->main ? files->binary->path
                                                              : files->debug.path};
    if (elf)
        find_shared(info);
    else
        note_gap(info, HP_DEBUG_SEPARATE, files->debug.gap, files->debug.path);
}

uint64_t hp_debug_info_size(const struct hp_debug_info *info)
{
    const struct hp_debug_file *shared = &info->shared.file;
    return hp_dwarf_sections_size(info->elf, info->fd, HP_DWARF_FOR_NAMING) +
           hp_dwarf_sections_size(shared->elf, shared->fd, HP_DWARF_FOR_NAMING);
}

static void open_shared(struct hp_debug_info *info)
{
    prepare(&info->shared);
    info->shared_dwarf = dwarf_begin_elf(info->shared.file.elf, DWARF_C_READ, NULL);
    if (!info->shared_dwarf)
        note_gap(info, HP_DEBUG_SHARED, HP_DEBUG_CORRUPT, info->shared.file.path);
}

// A file may have been written to since it was vouched for, which can be long ago.
static bool is_still_vouched_for(struct hp_debug_info *info, enum hp_debug_role role,
                                 const struct hp_debug_file *file)
{
    if (!file->elf || hp_file_unchanged(file->fd, &file->status))
        return true;
    note_gap(info, role, HP_DEBUG_STALE, file->path);
    return false;
}

Dwarf *hp_debug_info_open(struct hp_debug_info *info)
{
    if (info->is_open || !info->elf)
        return info->dwarf;
    info->is_open = true;
    if (info->shared.file.elf)
        open_shared(info);
    info->sections = hp_dwarf_sections_prepare(info->elf, info->fd, HP_DWARF_FOR_NAMING);
    info->dwarf = dwarf_begin_elf(info->elf, DWARF_C_READ, NULL);
    if (!hp_binary_unchanged(info->files->binary))
        note_gap(info, HP_DEBUG_SEPARATE, HP_DEBUG_STALE, info->path);
    if (!hp_binary_unchanged(info->files->binary) ||
        !is_still_vouched_for(info, HP_DEBUG_SEPARATE, &info->files->debug) ||
        !is_still_vouched_for(info, HP_DEBUG_SHARED, &info->shared.file))
        dwarf_end(HP_MOVE(info->dwarf));
    if (!info->dwarf || info->sections.damaged)
        note_gap(info, HP_DEBUG_SEPARATE, HP_DEBUG_CORRUPT, info->path);
    if (info->dwarf && info->shared_dwarf)
        dwarf_setalt(info->dwarf, info->shared_dwarf);
    return info->dwarf;
}

bool hp_debug_info_is_whole(const struct hp_debug_info *info)
{
    return info->dwarf && !info->sections.damaged && !info->shared.sections.damaged &&
           (info->shared_dwarf || !info->shared.file.elf);
}

bool hp_debug_info_was_inflated(const struct hp_debug_info *info)
{
    return info->sections.memory || info->shared.sections.memory;
}

void hp_debug_info_deinit(struct hp_debug_info *info)
{
    HP_EACH (unit, info->unpacked)
        hp_unpacked_unit_destroy(*unit);
    free(info->unpacked.items);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared_dwarf);
    part_deinit(&info->shared);
    part_deinit(&info->package);
    hp_dwarf_sections_deinit(&info->sections);
    free(info->gap_path);
}

static bool unpack(struct hp_debug_info *info, const struct hp_dwarf_part *part,
                   Dwarf_Die *skeleton, Dwarf_Die *split)
{
    struct hp_unpacked_unit *unit =
        part->file.elf ? hp_unit_unpack(part->file.elf, skeleton, split) : NULL;
    if (unit)
        HP_PUSH(info->unpacked, unit);
    return unit;
}

static void find_package(struct hp_debug_info *info)
{
    const struct hp_binary *binary = info->files->binary;
    const char *beside[] = {binary->path, info->path};
    for (size_t i = 0; i < HP_COUNT(beside); i++)
        hp_debug_file_try(&info->package.file, binary, hp_format("%s.dwp", beside[i]),
                          &(struct hp_debug_proof){0});
    prepare(&info->package);
    info->looked_for_package = true;
}

static void find_dwo(const struct hp_debug_info *info, Dwarf_Die *skeleton,
                     struct hp_dwarf_part *dwo)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute));
    name = name ? name : dwarf_formstring(dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
    const char *directory = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
    if (!name)
        return;
    const struct hp_debug_proof by_unit_id = {0};
    const struct hp_binary *binary = info->files->binary;
    HP_AUTO_FREE char *built_in = hp_format("%s/", directory ? directory : ".");
    hp_debug_file_try(&dwo->file, binary, path_beside(built_in, name), &by_unit_id);
    hp_debug_file_try(&dwo->file, binary, path_beside(info->path, hp_basename(name)), &by_unit_id);
    prepare(dwo);
}

Dwarf_Die hp_debug_info_contents(struct hp_debug_info *info, Dwarf_Die unit)
{
    uint8_t type;
    Dwarf_Die split = {0};
    if (dwarf_cu_info(unit.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton)
        return unit;
    if (!split.addr && !info->looked_for_package)
        find_package(info);
    if (split.addr || unpack(info, &info->package, &unit, &split))
        return split;
    HP_SCOPED(part_deinit) struct hp_dwarf_part dwo = {0};
    find_dwo(info, &unit, &dwo);
    if (unpack(info, &dwo, &unit, &split))
        return split;
    const struct hp_debug_file *culprit =
        info->package.file.gap == HP_DEBUG_ABSENT ? &dwo.file : &info->package.file;
    note_gap(info, HP_DEBUG_SPLIT, culprit->elf ? HP_DEBUG_STALE : culprit->gap, culprit->path);
    return unit;
}
