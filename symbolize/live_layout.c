#include "symbolize/live_layout.h"

#include "base/files.h"
#include "base/text.h"
#include "profile/maps_line.h"
#include "symbolize/mapped_file.h"

void hp_live_layout_deinit(struct hp_live_layout *layout)
{
    free(layout->text);
    free(layout->lines.items);
    *layout = (struct hp_live_layout){0};
}

void hp_live_layout_read(struct hp_live_layout *layout, uint32_t pid)
{
    struct hp_live_layout now = {pid, .text = hp_read_file(NULL, "/proc/%u/maps", pid)};
    struct hp_map_event map;
    for (char *rest = now.text; rest;)
        if (hp_maps_line_parse(strsep(&rest, "\n"), &map))
            HP_PUSH(now.lines, map);
    hp_live_layout_deinit(layout);
    *layout = now;
}

bool hp_live_layout_has_file(const struct hp_live_layout *layout, const char *path)
{
    HP_EACH (line, layout->lines)
        if (hp_starts_with(line->path, path) &&
            (!line->path[strlen(path)] || hp_equal(line->path + strlen(path), " (deleted)")))
            return true;
    return false;
}

bool hp_live_layout_has_code(const struct hp_live_layout *layout, uint64_t address)
{
    HP_EACH (line, layout->lines)
        if (address - line->start < line->length)
            return line->executable;
    return false;
}

// Where the file's offset 0 would be for code that fills most of `map`, or 0. `neighbour` is a
// mapping of one of `segments`, and so gives the load bias.
static uint64_t place_code(const struct hp_binary *binary, const hp_ranges *segments,
                           const struct hp_map_event *neighbour, const struct hp_map_event *map)
{
    HP_EACH (segment, *segments) {
        if (neighbour->file_offset < segment->start / HP_PAGE_BYTES * HP_PAGE_BYTES ||
            neighbour->file_offset >= segment->end)
            continue;
        uint64_t bias = neighbour->start - neighbour->file_offset - segment->value;
        HP_EACH (code, binary->code) {
            uint64_t file_start = bias + code->value,
                     start = file_start + code->start / HP_PAGE_BYTES * HP_PAGE_BYTES,
                     end = file_start +
                           (code->end + HP_PAGE_BYTES - 1) / HP_PAGE_BYTES * HP_PAGE_BYTES;
            int64_t shared = HP_MIN(end, map->start + map->length) - HP_MAX(start, map->start);
            // Code cannot be where the neighbour is, unless it is that neighbour.
            bool collides =
                !neighbour->executable && start <= neighbour->start && neighbour->start < end;
            if (!collides && shared > 0 &&
                (2 * (uint64_t)shared > map->length || (uint64_t)shared == end - start))
                return file_start;
        }
    }
    return 0;
}

static bool restore_from(const struct hp_map_event *neighbour, struct hp_event *event)
{
    struct hp_event file = *event;
    file.map = *neighbour;
    enum hp_name_gap gap;
    HP_AUTO(hp_binary)
    struct hp_binary *binary =
        *neighbour->path == '/' ? hp_mapped_file_open(&file, NULL, &gap) : NULL;
    uint64_t file_start =
        binary ? place_code(binary, neighbour->executable ? &binary->code : &binary->data,
                            neighbour, &event->map)
               : 0;
    if (!file_start)
        return false;
    file.map.start = event->map.start;
    file.map.length = event->map.length;
    file.map.file_offset = event->map.start - file_start;
    file.map.executable = true;
    *event = file;
    return true;
}

bool hp_live_layout_restore_text(const struct hp_live_layout *layout, struct hp_event *event)
{
    const struct hp_map_event *lines = layout->lines.items;
    size_t at = 0;
    while (at < layout->lines.count && lines[at].start < event->map.start)
        at++;
    return (at && restore_from(&lines[at - 1], event)) ||
           (at + 1 < layout->lines.count && restore_from(&lines[at + 1], event));
}
