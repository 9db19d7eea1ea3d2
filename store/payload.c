// Part numbers and the order of columns are stored data: add at the end, and never reuse one.
#include "store/payload.h"

#include <math.h>

#include "profile/own_code.h"
#include "store/blob.h"
#include "store/format_1.h"
#include "store/tables.h"

enum part {
    PART_STRINGS,
    PART_RUN,
    PART_METRICS,
    PART_EVENTS, // from here to the samples, only if there is a profile
    PART_MODULES,
    PART_FUNCTIONS,
    PART_FRAMES,
    PART_LOCATIONS,
    PART_STACKS,
    PART_THREADS,
    PART_SAMPLES,
    PART_MOMENTS, // from here on, since format 2
    PART_TABLES,  // see store/tables.h
    PART_PROCESSES,
    PART_COUNT
};

// The one row of PART_RUN: a run's plain fields, and as text those that are not plain.
struct head {
    struct hp_run run;
    char *id, *labels;
    char *warnings, *sections; // empty since format 2
    int64_t tick_ns;
};

static const struct hp_column head_columns[] = {
    HP_COLUMN(head, id, OWNED),
    HP_COLUMN(head, run.kind, OWNED),
    HP_COLUMN(head, run.command, OWNED),
    HP_COLUMN(head, run.process_name, OWNED),
    HP_COLUMN(head, run.started_ns, PLAIN, .limit = INT64_MAX),
    HP_COLUMN(head, run.wall_seconds, PLAIN),
    HP_COLUMN(head, run.cpu_seconds, PLAIN),
    HP_COLUMN(head, run.system_wide, PLAIN, .limit = 2),
    HP_COLUMN(head, run.ending, PLAIN, .limit = HP_ENDING_INTERRUPTED + 1),
    HP_COLUMN(head, run.ending_code, PLAIN),
    HP_COLUMN(head, run.rate_hz, PLAIN),
    HP_COLUMN(head, run.stack_bytes, PLAIN),
    HP_COLUMN(head, labels, OWNED),
    HP_COLUMN(head, warnings, OWNED),
    HP_COLUMN(head, sections, OWNED),
    HP_COLUMN(head, run.unsampled_unknown, PLAIN, .limit = 2),
    HP_COLUMN(head, run.kernel_unseen_unknown, PLAIN, .limit = 2),
    HP_COLUMN(head, tick_ns, PLAIN, .limit = HP_LATEST_TIME_NS),
};
static const struct hp_column hp_metric_columns[] = {
    HP_COLUMN(hp_metric, name, OWNED),
    HP_COLUMN(hp_metric, unit, OWNED),
    HP_COLUMN(hp_metric, value, PLAIN),
};
static const struct hp_column hp_event_totals_columns[] = {
    HP_COLUMN(hp_event_totals, name, INTERNED),
    HP_COLUMN(hp_event_totals, seconds_per_weight, PLAIN),
    HP_COLUMN(hp_event_totals, lost_samples, PLAIN),
    HP_COLUMN(hp_event_totals, lost_weight, PLAIN),
    HP_COLUMN(hp_event_totals, kernel_unseen_weight, PLAIN),
    HP_COLUMN(hp_event_totals, unsampled_weight, PLAIN),
    HP_COLUMN(hp_event_totals, too_deep_weight, PLAIN),
    HP_COLUMN(hp_event_totals, unwatched_weight, PLAIN),
    HP_COLUMN(hp_event_totals, skids, PLAIN, .limit = 2),
    HP_COLUMN(hp_event_totals, throttled_weight, PLAIN),
    HP_COLUMN(hp_event_totals, outrun_weight, PLAIN),
    HP_COLUMN(hp_event_totals, squared_weights, PLAIN),
};
static const struct hp_column hp_module_columns[] = {
    HP_COLUMN(hp_module, name, INTERNED),
    HP_COLUMN(hp_module, path, INTERNED),
    HP_COLUMN(hp_module, build_id, INTERNED),
    HP_COLUMN(hp_module, mtime_ns, PLAIN),
    HP_COLUMN(hp_module, size, PLAIN),
    HP_COLUMN(hp_module, kind, PLAIN, .limit = HP_MODULE_WAIT + 1),
    HP_COLUMN(hp_module, gap, PLAIN, .limit = HP_GAP_COUNT),
    HP_COLUMN(hp_module, evidence.runtime, PLAIN, .limit = HP_RUNTIME_COUNT),
    HP_COLUMN(hp_module, evidence.traits, PLAIN),
    HP_COLUMN(hp_module, evidence.debug_gap, PLAIN, .limit = HP_DEBUG_GAP_COUNT),
    HP_COLUMN(hp_module, evidence.debug_role, PLAIN, .limit = HP_DEBUG_ROLE_COUNT),
    HP_COLUMN(hp_module, evidence.debug_path, OPTIONAL),
};
static const struct hp_column hp_function_columns[] = {
    HP_COLUMN(hp_function, name, INTERNED),   HP_COLUMN(hp_function, signature, INTERNED),
    HP_COLUMN(hp_function, file, INTERNED),   HP_COLUMN(hp_function, line, PLAIN),
    HP_COLUMN(hp_function, module, PLAIN),    HP_COLUMN(hp_function, unnamed, PLAIN, .limit = 2),
    HP_COLUMN(hp_function, folded, OPTIONAL),
};
static const struct hp_column hp_frame_columns[] = {
    HP_COLUMN(hp_frame, file, INTERNED),
    HP_COLUMN(hp_frame, line, PLAIN),
    HP_COLUMN(hp_frame, function, DELTA),
};
static const struct hp_column hp_location_columns[] = {
    HP_COLUMN(hp_location, module, PLAIN),
    HP_COLUMN(hp_location, address, DELTA),
    HP_COLUMN(hp_location, first_frame, DELTA),
    HP_COLUMN(hp_location, frame_count, PLAIN),
    HP_COLUMN(hp_location, doubt, PLAIN, .limit = HP_DOUBT_COUNT),
};
static const struct hp_column hp_stack_node_columns[] = {
    HP_COLUMN(hp_stack_node, parent, DELTA),
    HP_COLUMN(hp_stack_node, location, DELTA),
};
static const struct hp_column hp_thread_columns[] = {
    HP_COLUMN(hp_thread, pid, DELTA),     HP_COLUMN(hp_thread, tid, DELTA),
    HP_COLUMN(hp_thread, name, INTERNED), HP_COLUMN(hp_thread, process_name, INTERNED),
    HP_COLUMN(hp_thread, life, DELTA),
};
static const struct hp_column hp_process_life_columns[] = {
    HP_COLUMN(hp_process_life, pid, DELTA),
    HP_COLUMN(hp_process_life, parent, DELTA),
    HP_COLUMN(hp_process_life, name, INTERNED),
    HP_COLUMN(hp_process_life, command, OPTIONAL),
    HP_COLUMN(hp_process_life, started_ns, DELTA, .limit = INT64_MAX),
    HP_COLUMN(hp_process_life, ended_ns, DELTA, .limit = INT64_MAX),
};
static const struct hp_column hp_sample_columns[] = {
    HP_COLUMN(hp_sample, event, PLAIN),   HP_COLUMN(hp_sample, thread, PLAIN),
    HP_COLUMN(hp_sample, stack, DELTA),   HP_COLUMN(hp_sample, count, PLAIN),
    HP_COLUMN(hp_sample, weight, PLAIN),  HP_COLUMN(hp_sample, fell_on, PLAIN),
    HP_COLUMN(hp_sample, finding, PLAIN),
};

static const struct hp_column hp_moment_columns[] = {
    HP_COLUMN(hp_moment, sample, DELTA),
    HP_COLUMN(hp_moment, tick, DELTA),
    HP_COLUMN(hp_moment, count, PLAIN),
    HP_COLUMN(hp_moment, weight, PLAIN),
};

#define LAYOUT(name, row)                                                                          \
    {                                                                                              \
        name, sizeof(struct row), row##_columns, .column_count = HP_COUNT(row##_columns)           \
    }

static const struct hp_layout layouts[PART_COUNT] = {
    [PART_RUN] = LAYOUT("description", head),
    [PART_METRICS] = LAYOUT("metrics", hp_metric),
    [PART_EVENTS] = LAYOUT("events", hp_event_totals),
    [PART_MODULES] = LAYOUT("modules", hp_module),
    [PART_FUNCTIONS] = LAYOUT("functions", hp_function),
    [PART_FRAMES] = LAYOUT("frames", hp_frame),
    [PART_LOCATIONS] = LAYOUT("locations", hp_location),
    [PART_STACKS] = LAYOUT("stacks", hp_stack_node),
    [PART_THREADS] = LAYOUT("threads", hp_thread),
    [PART_SAMPLES] = LAYOUT("samples", hp_sample),
    [PART_MOMENTS] = LAYOUT("times", hp_moment),
    [PART_PROCESSES] = LAYOUT("processes", hp_process_life),
};

#define PROFILE_TABLES(X)                                                                          \
    X(PART_EVENTS, events)                                                                         \
    X(PART_MODULES, modules)                                                                       \
    X(PART_FUNCTIONS, functions)                                                                   \
    X(PART_FRAMES, frames)                                                                         \
    X(PART_LOCATIONS, locations)                                                                   \
    X(PART_STACKS, stacks)                                                                         \
    X(PART_THREADS, threads)                                                                       \
    X(PART_SAMPLES, samples)                                                                       \
    X(PART_MOMENTS, moments.rows)                                                                  \
    X(PART_PROCESSES, processes)

struct writer {
    hp_bytes payload;
    struct hp_string_table strings;
};

static void write_part(struct writer *writer, enum part part, const hp_bytes *bytes)
{
    hp_put_varint(&writer->payload, part);
    hp_put_block(&writer->payload, bytes->items, bytes->count);
}

static void write_table(struct writer *writer, enum part part, const void *rows, size_t count)
{
    HP_AUTO_VEC hp_bytes bytes = {0};
    hp_columns_write(&layouts[part], rows, count, &writer->strings, &bytes);
    write_part(writer, part, &bytes);
}

hp_bytes hp_payload_write(const struct hp_run *run)
{
    struct writer writer = {0};
    // String 0 is empty, because that is what an absent column stands for.
    __attribute__((unused)) const char *first = hp_intern(&writer.strings, "");
    // Not hp_json_print(), which would alter bytes that are not UTF-8.
    HP_AUTO_FREE char *id = hp_strdup(run->id),
                      *labels = hp_allocated(cJSON_PrintUnformatted(run->labels));
    struct head head = {*run, id, labels,
                        .tick_ns = run->profile ? run->profile->moments.tick_ns : 0};
    write_table(&writer, PART_RUN, &head, 1);
    HP_AUTO_VEC hp_bytes tables = {0};
    hp_tables_transfer(&(struct hp_codec){&tables, .written = &writer.strings}, &head.run);
    write_part(&writer, PART_TABLES, &tables);
    write_table(&writer, PART_METRICS, run->metrics.items, run->metrics.count);
    if (run->profile) {
#define WRITE(part, table)                                                                         \
    write_table(&writer, part, run->profile->table.items, run->profile->table.count);
        PROFILE_TABLES(WRITE)
    }

    HP_AUTO_VEC hp_bytes strings = {0};
    HP_EACH (string, writer.strings.by_id)
        hp_put(&strings, *string, strlen(*string) + 1);
    write_part(&writer, PART_STRINGS, &strings);
    hp_string_table_deinit(&writer.strings);
    return writer.payload;
}

struct reader {
    struct hp_cursor parts[PART_COUNT];
    struct hp_column_strings strings;
    int64_t tick_ns;
};

static void reader_deinit(struct reader *reader)
{
    free(reader->strings.by_id.items);
}

// Replaces the items of `vec`.
#define READ_TABLE(reader, part, vec)                                                              \
    ({                                                                                             \
        void *rows_ = NULL;                                                                        \
        size_t count_ = 0;                                                                         \
        struct hp_error *error_ = hp_columns_read(&layouts[part], (reader)->parts[part],           \
                                                  &(reader)->strings, &rows_, &count_);            \
        free((vec).items);                                                                         \
        (vec).items = rows_;                                                                       \
        (vec).count = (vec).capacity = count_;                                                     \
        error_;                                                                                    \
    })

static struct hp_error *bad(const char *what)
{
    return hp_error_create(HP_ERROR_CORRUPT, "bad %s", what);
}

static struct hp_error *split_parts(struct hp_cursor payload, struct reader *reader)
{
    while (payload.left) {
        uint64_t part = hp_take_varint(&payload);
        struct hp_cursor bytes = hp_take_block(&payload);
        if (part < PART_COUNT)
            reader->parts[part] = bytes;
    }
    struct hp_cursor *strings = &reader->parts[PART_STRINGS];
    while (strings->left && reader->strings.by_id.count < HP_BLOB_MOST_BYTES / 16)
        HP_PUSH(reader->strings.by_id, {.text = hp_take_string(strings)});
    return payload.overrun || strings->overrun || strings->left ? bad("list of parts") : NULL;
}

typedef HP_VEC(struct head) heads;

static void heads_deinit(heads *rows)
{
    HP_EACH (head, *rows) {
        hp_run_destroy(hp_memdup(&head->run, sizeof(head->run)));
        free(head->id);
        free(head->labels);
        free(head->warnings);
        free(head->sections);
    }
    free(rows->items);
}

static struct hp_error *read_head(struct reader *reader, struct hp_run *run)
{
    HP_SCOPED(heads_deinit) heads rows = {0};
    HP_TRY(READ_TABLE(reader, PART_RUN, rows));
    if (rows.count != 1)
        return bad("description");
    struct head *head = rows.items;
    size_t id_length = strspn(head->id, "0123456789abcdef-");
    if (!id_length || id_length >= sizeof(run->id) || head->id[id_length])
        return bad("id");
    memcpy(head->run.id, head->id, id_length);
    *run = head->run;
    memset(&head->run, 0, sizeof(head->run));

    reader->tick_ns = head->tick_ns;
    run->labels = hp_json_parse(head->labels);
    if (!cJSON_IsObject(run->labels) || !hp_json_holds_only_strings(run->labels))
        return bad("labels");
    if (*head->sections)
        return hp_format_1_read(head->warnings, head->sections, run) ? NULL : bad("sections");
    reader->strings.table = &run->strings;
    struct hp_codec codec = {.in = reader->parts[PART_TABLES], .strings = &reader->strings};
    hp_tables_transfer(&codec, run);
    return codec.error || !codec.in.overrun ? codec.error : bad("list of tables");
}

static struct hp_error *check_code(const struct hp_profile *profile)
{
    HP_EACH (function, profile->functions)
        if (function->module >= profile->modules.count)
            return bad("function");
    HP_EACH (frame, profile->frames)
        if (frame->function >= profile->functions.count)
            return bad("frame");
    HP_EACH (location, profile->locations)
        if (location->module >= profile->modules.count || !location->frame_count ||
            (uint64_t)location->first_frame + location->frame_count > profile->frames.count)
            return bad("location");
    return NULL;
}

static struct hp_error *check_samples(const struct hp_profile *profile)
{
    if (!profile->events.count || profile->stacks.count < HP_STACK_ROOTS)
        return bad("profile");
    HP_EACH (event, profile->events)
        if (!isfinite(event->seconds_per_weight))
            return bad("event");
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct hp_stack_node *node = &profile->stacks.items[i];
        if (i < HP_STACK_ROOTS ? node->parent != i || node->location
                               : node->parent >= i || node->location >= profile->locations.count)
            return bad("stack");
    }
    HP_EACH (thread, profile->threads)
        if (thread->life > profile->processes.count)
            return bad("thread");
    HP_EACH (sample, profile->samples)
        if (sample->event >= profile->events.count || sample->thread >= profile->threads.count ||
            sample->stack < HP_STACK_ROOTS || sample->stack >= profile->stacks.count ||
            sample->fell_on == HP_STACK_TRUNCATED || sample->fell_on >= profile->stacks.count)
            return bad("sample");
    int64_t tick_ns = profile->moments.tick_ns;
    HP_EACH (moment, profile->moments.rows)
        if (moment->sample >= profile->samples.count || !tick_ns ||
            moment->tick > HP_LATEST_TIME_NS / tick_ns)
            return bad("time");
    return NULL;
}

static struct hp_error *read_profile(struct reader *reader, struct hp_profile *profile)
{
    reader->strings.table = &profile->strings;
    HP_EACH (string, reader->strings.by_id)
        string->interned = NULL;
    profile->moments.tick_ns = reader->tick_ns;
#define READ(part, table)                                                                          \
    if ((part) < PART_MOMENTS || reader->parts[part].left)                                         \
        HP_TRY(READ_TABLE(reader, part, profile->table));
    PROFILE_TABLES(READ)
    HP_TRY(check_code(profile));
    hp_profile_mark_own(profile);
    return check_samples(profile);
}

struct hp_error *hp_payload_read(const void *bytes, size_t size, struct hp_run **out)
{
    HP_SCOPED(reader_deinit)
    struct reader reader = {.strings.owned_budget_bytes = HP_BLOB_MOST_BYTES};
    HP_AUTO(hp_run) struct hp_run *run = HP_NEW(struct hp_run);
    HP_TRY(split_parts(hp_cursor_over(bytes, size), &reader));
    HP_TRY(read_head(&reader, run));
    HP_TRY(READ_TABLE(&reader, PART_METRICS, run->metrics));
    if (reader.parts[PART_EVENTS].left) {
        run->profile = hp_profile_create();
        HP_TRY(read_profile(&reader, run->profile));
    }
    const char *fault = hp_tables_find_fault(run);
    if (fault)
        return bad(fault);
    run->labelled = true;
    *out = HP_MOVE(run);
    return NULL;
}
