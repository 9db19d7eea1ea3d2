#include "sampler/import/perf_header.h"

#include "base/text.h"
#include "sampler/decode.h"
#include "sampler/event_names.h"

enum feature {
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OSRELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCH = 6,
    FEATURE_NRCPUS = 7,
    FEATURE_CPUDESC = 8,
    FEATURE_CPUID = 9,
    FEATURE_CMDLINE = 11,
    FEATURE_EVENT_DESC = 12,
    FEATURE_PMU_MAPPINGS = 16,
    FEATURE_DIR_FORMAT = 24,
};

enum {
    MISC_BUILD_ID_SIZE = 1 << 15,
    BUILD_ID_FIELD_BYTES = 24,
    MOST_ARGUMENTS = 4096,
};

// In place of a path's build id, when several files had that path.
#define AMBIGUOUS UINT64_MAX

void hp_perf_header_deinit(struct hp_perf_header *header)
{
    free(header->events.items);
    free(header->build_ids.items);
    hp_map_deinit(&header->event_by_id);
    hp_map_deinit(&header->build_id_by_path);
    hp_string_table_deinit(&header->strings);
}

struct hp_error *hp_perf_header_add_event(struct hp_perf_header *header, struct hp_cursor attr,
                                          struct hp_cursor ids)
{
    if (attr.left < PERF_ATTR_SIZE_VER0 || ids.overrun)
        return hp_error_create(HP_ERROR_CORRUPT, "the description of an event is corrupt");
    if (header->events.count == HP_PERF_MOST_EVENTS)
        return hp_error_create(HP_ERROR_UNSUPPORTED, "it has more than %d events",
                               HP_PERF_MOST_EVENTS);
    struct hp_perf_event event = {0};
    memcpy(&event.attr, attr.next, HP_MIN(attr.left, sizeof(event.attr)));
    HP_AUTO_FREE char *name = hp_event_name(&event.attr);
    event.name = hp_intern(&header->strings, name);
    size_t index = HP_PUSH(header->events, event);
    while (ids.left)
        hp_map_put(&header->event_by_id, hp_take_u64(&ids), 0, index + 1);
    return NULL;
}

struct hp_perf_event *hp_perf_header_event(const struct hp_perf_header *header, uint64_t id)
{
    uint64_t known = hp_map_get(&header->event_by_id, id, 0);
    return known ? &header->events.items[known - 1] : NULL;
}

static const char *take_padded_text(struct hp_perf_header *header, struct hp_cursor *body,
                                    size_t size)
{
    const char *text = hp_take(body, size);
    return hp_intern_bytes(&header->strings, text ? text : "", text ? strnlen(text, size) : 0);
}

static const char *take_text(struct hp_perf_header *header, struct hp_cursor *body)
{
    return take_padded_text(header, body, hp_take_u32(body));
}

static void take_command_line(struct hp_perf_header *header, struct hp_cursor *body)
{
    HP_AUTO_VEC HP_VEC(const char *) words = {0};
    for (uint32_t left = hp_take_u32(body); left && !body->overrun && words.count < MOST_ARGUMENTS;
         left--)
        HP_PUSH(words, take_text(header, body));
    HP_PUSH(words, NULL);
    HP_AUTO_FREE char *line = hp_text_command((char *const *)words.items);
    header->command_line = hp_intern(&header->strings, line);
}

static void take_event_names(struct hp_perf_header *header, struct hp_cursor *body)
{
    uint32_t count = hp_take_u32(body), attr_size = hp_take_u32(body);
    for (uint32_t i = 0; i < count && !body->overrun; i++) {
        hp_take(body, attr_size);
        uint32_t id_count = hp_take_u32(body);
        const char *name = take_text(header, body);
        struct hp_cursor ids = *body;
        hp_take_array(body, id_count, sizeof(uint64_t));
        struct hp_perf_event *event =
            id_count ? hp_perf_header_event(header, hp_take_u64(&ids)) : NULL;
        if (!event && i < header->events.count)
            event = &header->events.items[i];
        if (event && *name)
            event->name = name;
    }
}

static void take_pmu_types(struct hp_perf_header *header, struct hp_cursor *body)
{
    for (uint32_t left = body->left ? hp_take_u32(body) : 0; left && !body->overrun; left--) {
        uint32_t type = hp_take_u32(body);
        const char *name = take_text(header, body);
        if (hp_equal(name, "ibs_op"))
            header->ibs_op_type = type;
        else if (hp_equal(name, "ibs_fetch"))
            header->ibs_fetch_type = type;
    }
}

void hp_perf_header_add_build_id(struct hp_perf_header *header, struct hp_cursor *records)
{
    const size_t before_path = sizeof(struct perf_event_header) + 4 + BUILD_ID_FIELD_BYTES;
    hp_take_u32(records);
    uint16_t misc = hp_take_u16(records), size = hp_take_u16(records);
    hp_take_u32(records); // the machine
    const uint8_t *field = hp_take(records, BUILD_ID_FIELD_BYTES);
    const char *path = take_padded_text(header, records, size - before_path);
    if (records->overrun || hp_record_is_from_guest(misc))
        return;

    struct hp_build_id id = {.size = misc & MISC_BUILD_ID_SIZE
                                         ? HP_MIN(field[HP_BUILD_ID_MAX], HP_BUILD_ID_MAX)
                                         : HP_BUILD_ID_MAX};
    memcpy(id.bytes, field, id.size);
    // With a vmlinux at hand, perf files the kernel's id under that path.
    bool is_kernel = (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
                     strstr(path, "vmlinux");
    uint32_t key = hp_string_id(is_kernel ? hp_intern(&header->strings, HP_KERNEL_PATH) : path);
    uint64_t known = hp_map_get(&header->build_id_by_path, key, 0);
    if (!known)
        hp_map_put(&header->build_id_by_path, key, 0, HP_PUSH(header->build_ids, id) + 1);
    else if (known != AMBIGUOUS &&
             memcmp(&header->build_ids.items[known - 1], &id, sizeof(id)) != 0)
        hp_map_put(&header->build_id_by_path, key, 0, AMBIGUOUS);
}

bool hp_perf_header_add_feature(struct hp_perf_header *header, uint64_t feature,
                                struct hp_cursor body)
{
    const char **texts[] = {
        [FEATURE_HOSTNAME] = &header->origin.host,
        [FEATURE_OSRELEASE] = &header->origin.kernel_release,
        [FEATURE_VERSION] = &header->perf_version,
        [FEATURE_ARCH] = &header->arch,
        [FEATURE_CPUDESC] = &header->cpu_name,
        [FEATURE_CPUID] = &header->cpu_id,
    };
    if (!body.left)
        return true;
    if (feature < HP_COUNT(texts) && texts[feature])
        *texts[feature] = take_text(header, &body);
    else if (feature == FEATURE_NRCPUS)
        header->cpu_count = hp_take_u64(&body) >> 32; // after those that are available
    else if (feature == FEATURE_CMDLINE)
        take_command_line(header, &body);
    else if (feature == FEATURE_EVENT_DESC)
        take_event_names(header, &body);
    else if (feature == FEATURE_PMU_MAPPINGS)
        take_pmu_types(header, &body);
    else if (feature == FEATURE_DIR_FORMAT)
        header->has_other_files = hp_take_u64(&body) != 0;
    while (feature == FEATURE_BUILD_ID && body.left)
        hp_perf_header_add_build_id(header, &body);
    return !body.overrun;
}

void hp_perf_header_identify(struct hp_perf_header *header, struct hp_map_event *map)
{
    const char *path = hp_starts_with(map->path, HP_KERNEL_PATH) ? HP_KERNEL_PATH : map->path;
    // perf lists the 64-bit vDSO only.
    if (map->build_id.size || (hp_equal(path, "[vdso]") && map->start <= UINT32_MAX))
        return;
    uint32_t key = hp_string_id(hp_intern(&header->strings, path));
    uint64_t known = hp_map_get(&header->build_id_by_path, key, 0);
    if (known && known != AMBIGUOUS)
        map->build_id = header->build_ids.items[known - 1];
}

bool hp_perf_header_is_x86(const struct hp_perf_header *header)
{
    return !header->arch || strstr(header->arch, "86");
}
