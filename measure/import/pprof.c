#include "measure/import/pprof.h"

#include "base/text.h"
#include "measure/import/named.h"
#include "pprof.pb-c.h"
#include "profile/call_tree.h"
#include "sampler/import/perfetto/wire.h"

enum {
    MOST_MIB = 256,
    MOST_COLUMNS = 64,
    SAMPLE_TYPE_FIELD = 1,
    // Bits by field number: those that are always bytes, and always numbers.
    BYTES_FIELDS = 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4 | 1 << 5 | 1 << 6 | 1 << 11,
    NUMBER_FIELDS = 1 << 7 | 1 << 8 | 1 << 9 | 1 << 10 | 1 << 12 | 1 << 14 | 1 << 15,
    LAST_FIELD = 15,
};

// What an id of a location stands for. The first two are marks that hotprof's own files have.
enum {
    TRUNCATED = 1,
    MISSED,
    FIRST_LOCATION
};

// An event, and the columns of a sample's values that it comes from.
struct column {
    uint32_t event;
    size_t values, counts; // `counts` is SIZE_MAX if there is none
    uint64_t factor;
};

struct reader {
    HpPprof__Profile *message;
    struct hp_named named;
    struct hp_map mappings, functions, locations; // by id: an index plus one
    struct hp_map definitions;                    // by names: a function that has its first line
    HP_VEC(struct column) columns;
    hp_index_vec stack;
    bool is_dangling; // something refers to what is not there
};

static void reader_deinit(struct reader *reader)
{
    hp_pprof__profile__free_unpacked(reader->message, NULL);
    hp_named_deinit(&reader->named);
    hp_map_deinit(&reader->mappings);
    hp_map_deinit(&reader->functions);
    hp_map_deinit(&reader->locations);
    hp_map_deinit(&reader->definitions);
    free(reader->columns.items);
    free(reader->stack.items);
}

static bool is_value_type(struct hp_cursor bytes)
{
    bool is_empty = !bytes.left;
    for (struct hp_field field; hp_take_field(&bytes, &field);)
        if (field.number > 2 || field.bytes.next)
            return false;
    return !is_empty && !bytes.overrun;
}

// There is no magic number. A Perfetto trace has the same first field, but larger things in it.
bool hp_pprof_recognises(struct hp_cursor head)
{
    unsigned seen = 0;
    for (struct hp_field field; hp_take_field(&head, &field); seen |= 1U << field.number)
        if (field.number > LAST_FIELD ||
            (field.bytes.next ? NUMBER_FIELDS : BYTES_FIELDS) >> field.number & 1 ||
            (field.number == SAMPLE_TYPE_FIELD && !is_value_type(field.bytes)))
            return false;
    return seen >> SAMPLE_TYPE_FIELD & 1 && seen != 1 << SAMPLE_TYPE_FIELD;
}

static const char *text_of(struct reader *reader, int64_t index)
{
    bool is_there = (uint64_t)index < reader->message->n_strings;
    reader->is_dangling |= !is_there;
    return is_there ? reader->message->strings[index] : "";
}

// An index plus one, or 0.
static uint64_t find(struct reader *reader, const struct hp_map *map, uint64_t id)
{
    uint64_t found = hp_map_get(map, id, 0);
    reader->is_dangling |= !found;
    return found;
}

// 0 unless the values are CPU time. Other times, such as a lock's delay, must not pass for it.
static double cpu_seconds_per_value(struct reader *reader, const HpPprof__ValueType *type)
{
    static const char *const units[] = {"nanoseconds", "microseconds", "milliseconds", "seconds"};
    static const double seconds[] = {1e-9, 1e-6, 1e-3, 1, 0};
    return type && hp_equal(text_of(reader, type->type), "cpu")
               ? seconds[hp_text_index(text_of(reader, type->unit), units, HP_COUNT(units))]
               : 0;
}

static void add_column(struct reader *reader, const HpPprof__ValueType *type, struct column column)
{
    const char *name = text_of(reader, type->type), *unit = text_of(reader, type->unit);
    double seconds = cpu_seconds_per_value(reader, type);
    HP_AUTO_FREE char *full = seconds || !*unit || hp_equal(unit, "count")
                                  ? hp_strdup(name)
                                  : hp_format("%s/%s", name, unit);
    size_t known = reader->named.profile->events.count;
    column.event = hp_named_event(&reader->named, full);
    if (column.event < known)
        return;
    reader->named.profile->events.items[column.event].seconds_per_weight = seconds;
    HP_PUSH(reader->columns, column);
}

// Each kind of value is an event, except that "samples" counts the others'. The default is first.
static void choose_columns(struct reader *reader)
{
    const HpPprof__Profile *message = reader->message;
    size_t count = message->n_sample_types, counts = SIZE_MAX, chosen = count - 1;
    for (size_t i = 0; i < count; i++) {
        const HpPprof__ValueType *type = message->sample_types[i];
        counts = hp_equal(text_of(reader, type->type), "samples") ? i : counts;
        chosen =
            message->default_sample_type && type->type == message->default_sample_type ? i : chosen;
    }
    bool has_period = message->period > 0 && cpu_seconds_per_value(reader, message->period_type);
    if (count == 1 && counts == 0) {
        add_column(reader, has_period ? message->period_type : message->sample_types[0],
                   (struct column){.factor = has_period ? message->period : 1});
        return;
    }
    for (size_t n = 0; n < count; n++) {
        size_t i = (chosen + n) % count;
        if (i != counts)
            add_column(reader, message->sample_types[i], (struct column){0, i, counts, 1});
    }
}

static struct hp_named_frame frame_of(struct reader *reader, const HpPprof__Line *line)
{
    uint64_t found = line->function_id ? find(reader, &reader->functions, line->function_id) : 0;
    if (!found)
        return (struct hp_named_frame){0};
    const HpPprof__Function *function = reader->message->functions[found - 1];
    const char *name = text_of(reader, function->name),
               *system_name = text_of(reader, function->system_name);
    // The format keeps the file with the function, so one with lines in two files is listed twice.
    found = function->first_line > 0
                ? found
                : hp_map_get(&reader->definitions, function->name, function->system_name);
    const HpPprof__Function *definition = found ? reader->message->functions[found - 1] : function;
    return (struct hp_named_frame){.function = *name ? name : system_name,
                                   .signature = strchr(system_name, '(') ? system_name : NULL,
                                   .file = text_of(reader, function->file),
                                   .line = HP_MAX(line->line, 0),
                                   .first_file = text_of(reader, definition->file),
                                   .first_line = HP_MAX(definition->first_line, 0)};
}

static void add_location(struct reader *reader, const HpPprof__Location *location)
{
    uint64_t mapping =
        location->mapping_id ? hp_map_get(&reader->mappings, location->mapping_id, 0) : 0;
    uint32_t module =
        mapping ? mapping - 1 : hp_named_module_of_kind(&reader->named, HP_MODULE_PROGRAM);
    HP_AUTO_VEC HP_VEC(struct hp_named_frame) frames = {0};
    for (size_t i = 0; i < location->n_lines; i++)
        HP_PUSH(frames, frame_of(reader, location->lines[i]));
    const char *name = frames.count == 1 && frames.items->function ? frames.items->function : "";
    uint64_t index =
        hp_equal(name, HP_TRUNCATED_NAME) ? TRUNCATED
        : hp_equal(name, HP_MISSED_NAME)
            ? MISSED
            : FIRST_LOCATION + hp_named_location(&reader->named, module, location->address,
                                                 frames.items, frames.count);
    hp_map_put(&reader->locations, location->id, 0, index);
}

static void add_tables(struct reader *reader)
{
    const HpPprof__Profile *message = reader->message;
    for (size_t i = 0; i < message->n_mappings; i++) {
        const HpPprof__Mapping *mapping = message->mappings[i];
        const char *path = text_of(reader, mapping->path);
        if (*path)
            hp_map_put(&reader->mappings, mapping->id, 0,
                       hp_named_module(&reader->named, path, text_of(reader, mapping->build_id)) +
                           1);
    }
    for (size_t i = 0; i < message->n_functions; i++) {
        const HpPprof__Function *function = message->functions[i];
        hp_map_put(&reader->functions, function->id, 0, i + 1);
        if (function->first_line > 0)
            hp_map_put(&reader->definitions, function->name, function->system_name, i + 1);
    }
    for (size_t i = 0; i < message->n_locations; i++)
        add_location(reader, message->locations[i]);
}

static uint32_t thread_of(struct reader *reader, const HpPprof__Sample *sample)
{
    struct hp_thread thread = {.process_name = reader->named.run->process_name};
    for (size_t i = 0; i < sample->n_labels; i++) {
        const HpPprof__Label *label = sample->labels[i];
        const char *key = text_of(reader, label->key), *text = text_of(reader, label->text);
        if (hp_equal(key, "process"))
            thread.process_name = text;
        else if (hp_equal(key, "thread"))
            thread.name = text;
        else if (hp_equal(key, "pid") || hp_equal(key, "tid"))
            *(*key == 'p' ? &thread.pid : &thread.tid) = *text ? atol(text) : label->number;
    }
    thread.pid = thread.pid ? thread.pid : thread.tid;
    thread.name = thread.name ? thread.name : thread.process_name;
    return hp_named_thread(&reader->named, thread);
}

static struct hp_error *add_sample(struct reader *reader, const HpPprof__Sample *from)
{
    if (from->n_values != reader->message->n_sample_types)
        return hp_error_create(HP_ERROR_CORRUPT, "a sample has the wrong number of values");
    struct hp_named_sample sample = {.locations = &reader->stack};
    bool is_missed = false;
    reader->stack.count = 0;
    for (size_t i = 0; i < from->n_location_ids; i++) {
        uint64_t found = find(reader, &reader->locations, from->location_ids[i]);
        is_missed |= found == MISSED;
        sample.is_truncated |= found == TRUNCATED;
        if (found >= FIRST_LOCATION)
            HP_PUSH(reader->stack, found - FIRST_LOCATION);
    }
    HP_EACH (column, reader->columns) {
        int64_t value = from->values[column->values],
                count = column->counts == SIZE_MAX ? 1 : from->values[column->counts];
        if (value < 0 || count < 0)
            return hp_error_hint(hp_error_create(HP_ERROR_UNSUPPORTED,
                                                 "it has negative values, as a difference has"),
                                 "import each side, and use {compare}");
        if (__builtin_mul_overflow(value, column->factor, &sample.weight))
            sample.weight = UINT64_MAX;
        sample.event = column->event;
        sample.count = HP_MAX(count, 1);
        if (is_missed) {
            reader->named.profile->events.items[sample.event].unsampled_weight += sample.weight;
            reader->named.run->unsampled_unknown = false;
        } else if (value) {
            sample.thread = thread_of(reader, from);
            HP_TRY(hp_named_add(&reader->named, sample));
        }
    }
    return NULL;
}

struct hp_error *hp_pprof_import(struct hp_infile *input, const char *name, struct hp_run **out)
{
    struct hp_cursor bytes;
    HP_TRY(hp_infile_peek_all(input, MOST_MIB, &bytes));
    HP_SCOPED(reader_deinit)
    struct reader reader = {.message = hp_pprof__profile__unpack(NULL, bytes.left, bytes.next),
                            .named = hp_named_start(name)};
    const HpPprof__Profile *message = reader.message;
    // Names come last, so a part of a file is of no use.
    if (!message || !message->n_sample_types || hp_infile_is_cut(input))
        return hp_error_create(HP_ERROR_CORRUPT, "it is a truncated or corrupt pprof profile");
    if (message->n_sample_types > MOST_COLUMNS)
        return hp_error_create(HP_ERROR_UNSUPPORTED, "it has more than %d kinds of value",
                               MOST_COLUMNS);
    choose_columns(&reader);
    add_tables(&reader);
    struct hp_run *run = reader.named.run;
    if (reader.mappings.entries.count) { // the first is the program
        free(run->process_name);
        run->process_name = hp_strdup(run->profile->modules.items->name);
    }
    for (size_t i = 0; i < message->n_samples; i++)
        HP_TRY(add_sample(&reader, message->samples[i]));
    if (reader.is_dangling)
        return hp_error_create(HP_ERROR_CORRUPT, "it is a truncated or corrupt pprof profile: it "
                                                 "refers to names or places that it lacks");
    if (message->duration_ns > 0)
        run->wall_seconds = message->duration_ns / 1e9;
    return hp_named_finish(&reader.named, out);
}
