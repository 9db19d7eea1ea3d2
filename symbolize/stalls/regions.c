#include "symbolize/stalls/regions.h"

#include "base/text.h"
#include "symbolize/live_layout.h"

// A list is read again after so many of either.
enum {
    MOST_MISSES = 8,
    MOST_LOOKUPS = 500,
};

static void read_list(struct hp_regions *regions, struct hp_process_regions *process)
{
    HP_SCOPED(hp_live_layout_deinit) struct hp_live_layout layout = {0};
    hp_live_layout_read(&layout, process->pid);
    process->ranges.count = process->lookups = process->misses = 0;
    HP_EACH (line, layout.lines)
        HP_PUSH(process->ranges, {line->start, line->start + line->length,
                                  hp_string_id(hp_intern(&regions->paths, line->path))});
}

enum hp_data_kind hp_regions_find(struct hp_regions *regions, uint32_t pid, uint64_t address,
                                  const char **path, struct hp_range *region)
{
    struct hp_process_regions *process = &regions->slots[pid % HP_REGION_SLOTS];
    if (process->pid != pid)
        *process = (struct hp_process_regions){
            pid, .ranges = {process->ranges.items, 0, process->ranges.capacity}};
    if (process->misses >= MOST_MISSES || ++process->lookups >= MOST_LOOKUPS)
        read_list(regions, process);
    const struct hp_range *range = hp_ranges_find(&process->ranges, address);
    if (!range) {
        process->misses++;
        return HP_DATA_UNKNOWN;
    }
    *region = *range;
    const char *name = regions->paths.by_id.items[range->value];
    // Shared anonymous memory and huge pages have the names of files that never were.
    if (!*name || hp_equal(name, "[heap]") || hp_starts_with(name, "[anon") ||
        hp_starts_with(name, "/dev/zero") || hp_starts_with(name, "/anon_hugepage"))
        return HP_DATA_HEAP;
    if (*name != '/')
        return hp_equal(name, "[stack]") ? HP_DATA_STACK : HP_DATA_UNKNOWN;
    *path = name;
    return HP_DATA_FILE;
}

void hp_regions_deinit(struct hp_regions *regions)
{
    for (size_t i = 0; i < HP_REGION_SLOTS; i++)
        free(regions->slots[i].ranges.items);
    hp_string_table_deinit(&regions->paths);
}
