#include "report/export/stacks.h"

#include <math.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "pprof.pb-c.h"
#include "profile/call_tree.h"

// Ids count from 1, in order of first use.
struct writer {
    const struct hp_profile *profile;
    struct hp_arena arena;
    struct hp_string_table strings;
    HP_VEC(HpPprof__Sample *) samples;
    HP_VEC(HpPprof__Mapping *) mappings;
    HP_VEC(HpPprof__Location *) locations;
    HP_VEC(HpPprof__Function *) functions;
    struct hp_map mapping_ids, location_ids, function_ids;
};

static void writer_deinit(struct writer *writer)
{
    hp_arena_deinit(&writer->arena);
    hp_string_table_deinit(&writer->strings);
    free(writer->samples.items);
    free(writer->mappings.items);
    free(writer->locations.items);
    free(writer->functions.items);
    hp_map_deinit(&writer->mapping_ids);
    hp_map_deinit(&writer->location_ids);
    hp_map_deinit(&writer->function_ids);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and initialisers
#define NEW_MESSAGE(writer, type, initialiser)                                                     \
    ((type *)hp_arena_copy(&(writer)->arena, &(type)initialiser, sizeof(type)))
#define NEW_ARRAY(writer, type, count)                                                             \
    ((type *)hp_arena_alloc(&(writer)->arena, (count) * sizeof(type)))
// NOLINTEND(bugprone-macro-parentheses)

// pprof prints strings to the terminal as they are.
static int64_t text_id(struct writer *writer, const char *text)
{
    HP_AUTO_FREE char *printable = hp_text_printable(text);
    return hp_string_id(hp_intern(&writer->strings, printable));
}

static HpPprof__Mapping *mapping_of(struct writer *writer, uint32_t index)
{
    uint64_t known = hp_map_get(&writer->mapping_ids, index, 0);
    if (known)
        return writer->mappings.items[known - 1];
    const struct hp_module *module = &writer->profile->modules.items[index];
    HpPprof__Mapping *mapping = NEW_MESSAGE(writer, HpPprof__Mapping, HP_PPROF__MAPPING__INIT);
    mapping->id = HP_PUSH(writer->mappings, mapping) + 1;
    mapping->path = text_id(writer, module->path);
    mapping->build_id = text_id(writer, module->build_id);
    // These keep pprof from naming addresses itself, perhaps with a rebuilt file.
    mapping->has_functions = mapping->has_files = mapping->has_lines = mapping->has_inlines = true;
    hp_map_put(&writer->mapping_ids, index, 0, mapping->id);
    return mapping;
}

static HpPprof__Function *add_function(struct writer *writer, const char *name)
{
    HpPprof__Function *function = NEW_MESSAGE(writer, HpPprof__Function, HP_PPROF__FUNCTION__INIT);
    function->id = HP_PUSH(writer->functions, function) + 1;
    function->name = text_id(writer, name);
    return function;
}

// pprof keeps the file with the function, so one that spans two files is two.
static uint64_t function_id(struct writer *writer, const struct hp_frame *frame)
{
    uint64_t known = hp_map_get(&writer->function_ids, frame->function, hp_string_id(frame->file));
    if (known)
        return known;
    const struct hp_function *ours = &writer->profile->functions.items[frame->function];
    HpPprof__Function *function = add_function(writer, ours->name);
    // Given two equal names, pprof would strip the template arguments.
    function->system_name = ours->signature == ours->name ? 0 : text_id(writer, ours->signature);
    function->file = text_id(writer, *frame->file ? frame->file : ours->file);
    function->first_line = frame->file == ours->file ? ours->line : 0;
    hp_map_put(&writer->function_ids, frame->function, hp_string_id(frame->file), function->id);
    return function->id;
}

static HpPprof__Location *add_location(struct writer *writer, size_t line_count)
{
    HpPprof__Location *location = NEW_MESSAGE(writer, HpPprof__Location, HP_PPROF__LOCATION__INIT);
    location->id = HP_PUSH(writer->locations, location) + 1;
    location->n_lines = line_count;
    location->lines = NEW_ARRAY(writer, HpPprof__Line *, line_count);
    for (size_t i = 0; i < line_count; i++)
        location->lines[i] = NEW_MESSAGE(writer, HpPprof__Line, HP_PPROF__LINE__INIT);
    return location;
}

static uint64_t location_id(struct writer *writer, uint32_t index)
{
    uint64_t known = hp_map_get(&writer->location_ids, index, 0);
    if (known)
        return known;
    const struct hp_location *ours = &writer->profile->locations.items[index];
    HpPprof__Mapping *mapping = mapping_of(writer, ours->module);
    mapping->limit = HP_MAX(mapping->limit, ours->address + 1);
    HpPprof__Location *location = add_location(writer, ours->frame_count);
    location->mapping_id = mapping->id;
    location->address = ours->address;
    for (uint32_t i = 0; i < ours->frame_count; i++) {
        const struct hp_frame *frame = &writer->profile->frames.items[ours->first_frame + i];
        location->lines[i]->function_id = function_id(writer, frame);
        location->lines[i]->line = frame->line;
    }
    hp_map_put(&writer->location_ids, index, 0, location->id);
    return location->id;
}

// A location that stands for what is not known.
static uint64_t add_marker(struct writer *writer, const char *name)
{
    HpPprof__Location *location = add_location(writer, 1);
    location->lines[0]->function_id = add_function(writer, name)->id;
    return location->id;
}

static HpPprof__Sample *add_sample(struct writer *writer, const uint64_t *locations, size_t depth,
                                   uint64_t count, double value)
{
    HpPprof__Sample *sample = NEW_MESSAGE(writer, HpPprof__Sample, HP_PPROF__SAMPLE__INIT);
    const int64_t values[] = {count, llround(value)};
    sample->n_location_ids = depth;
    sample->location_ids = hp_arena_copy(&writer->arena, locations, depth * sizeof(*locations));
    sample->n_values = HP_COUNT(values);
    sample->values = hp_arena_copy(&writer->arena, values, sizeof(values));
    HP_PUSH(writer->samples, sample);
    return sample;
}

static void add_labels(struct writer *writer, const struct hp_thread *thread,
                       HpPprof__Sample *sample)
{
    HP_AUTO_FREE char *tid = hp_format("%u", thread->tid), *pid = hp_format("%u", thread->pid);
    const char *const labels[][2] = {
        {"process", thread->process_name}, {"thread", thread->name}, {"tid", tid}, {"pid", pid}};
    sample->n_labels = HP_COUNT(labels);
    sample->labels = NEW_ARRAY(writer, HpPprof__Label *, HP_COUNT(labels));
    for (size_t i = 0; i < HP_COUNT(labels); i++) {
        sample->labels[i] = NEW_MESSAGE(writer, HpPprof__Label, HP_PPROF__LABEL__INIT);
        sample->labels[i]->key = text_id(writer, labels[i][0]);
        sample->labels[i]->text = text_id(writer, labels[i][1]);
    }
}

static void add_samples(struct writer *writer, const struct hp_selection *selection, double scale)
{
    const struct hp_profile *profile = writer->profile;
    uint64_t truncated = add_marker(writer, HP_TRUNCATED_NAME);
    HP_AUTO_VEC HP_VEC(uint64_t) ids = {0};
    HP_EACH (sample, selection->samples) {
        ids.count = 0;
        uint32_t stack = sample->stack;
        for (; stack >= HP_STACK_ROOTS; stack = profile->stacks.items[stack].parent)
            HP_PUSH(ids, location_id(writer, profile->stacks.items[stack].location));
        if (stack == HP_STACK_TRUNCATED)
            HP_PUSH(ids, truncated);
        add_labels(writer, &profile->threads.items[sample->thread],
                   add_sample(writer, ids.items, ids.count, sample->count, sample->weight * scale));
    }
    double missed = selection->account.missed_weight;
    if (missed > 0)
        add_sample(writer, &(uint64_t){add_marker(writer, HP_MISSED_NAME)}, 1, 0, missed * scale);
}

static HpPprof__ValueType *value_type(struct writer *writer, const char *name, const char *unit)
{
    HpPprof__ValueType *type = NEW_MESSAGE(writer, HpPprof__ValueType, HP_PPROF__VALUE_TYPE__INIT);
    type->type = text_id(writer, name);
    type->unit = text_id(writer, unit);
    return type;
}

static void write_gzipped(const HpPprof__Profile *message, FILE *out)
{
    enum {
        GZIP_WINDOW_BITS = 15 + 16,
        MEMORY_LEVEL = 8
    };
    HP_AUTO_FREE uint8_t *packed = hp_alloc(hp_pprof__profile__get_packed_size(message), 1);
    z_stream stream = {.next_in = packed, .avail_in = hp_pprof__profile__pack(message, packed)};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        abort(); // out of memory
    for (int status = Z_OK; status == Z_OK;) {
        uint8_t chunk[1 << 16];
        stream.next_out = chunk;
        stream.avail_out = sizeof(chunk);
        status = deflate(&stream, Z_FINISH);
        fwrite(chunk, 1, sizeof(chunk) - stream.avail_out, out);
    }
    deflateEnd(&stream);
}

void hp_pprof_write(const struct hp_selection *selection, const hp_notes *notes,
                    struct hp_view *view)
{
    const struct hp_run *run = selection->run;
    FILE *out = view->out;
    const struct hp_profile *profile = selection->profile;
    const struct hp_event_totals *event = selection->event;
    HP_SCOPED(writer_deinit) struct writer writer = {.profile = profile};
    text_id(&writer, ""); // the format wants this first
    // pprof takes the first mapping for the program.
    for (size_t i = 0; i < profile->modules.count && !writer.mappings.count; i++)
        if (profile->modules.items[i].kind == HP_MODULE_PROGRAM)
            mapping_of(&writer, i);
    bool is_time = event->seconds_per_weight > 0;
    double scale = is_time ? event->seconds_per_weight * HP_NS_PER_SECOND : 1;
    add_samples(&writer, selection, scale);

    HpPprof__ValueType *types[] = {
        value_type(&writer, "samples", "count"),
        is_time ? value_type(&writer, hp_selection_has_waits(selection) ? event->name : "cpu",
                             "nanoseconds")
                : value_type(&writer, event->name, "count")};
    HP_AUTO_VEC HP_VEC(int64_t) comments = {0};
    HP_EACH (note, *notes) {
        HP_AUTO_FREE char *sentence = hp_note_describe(note, &view->wording);
        HP_PUSH(comments, text_id(&writer, sentence));
    }
    struct hp_account account = selection->account;

    HpPprof__Profile message = HP_PPROF__PROFILE__INIT;
    message.n_sample_types = HP_COUNT(types);
    message.sample_types = types;
    message.n_samples = writer.samples.count;
    message.samples = writer.samples.items;
    message.n_mappings = writer.mappings.count;
    message.mappings = writer.mappings.items;
    message.n_locations = writer.locations.count;
    message.locations = writer.locations.items;
    message.n_functions = writer.functions.count;
    message.functions = writer.functions.items;
    message.n_strings = writer.strings.by_id.count;
    message.strings = (char **)writer.strings.by_id.items;
    message.n_comments = comments.count;
    message.comments = comments.items;
    message.started_ns = run->started_ns + selection->choice.stretch.from_ns;
    message.duration_ns = hp_selection_wall_seconds(selection) > 0
                              ? llround(hp_selection_wall_seconds(selection) * HP_NS_PER_SECOND)
                              : 0;
    message.period_type = types[1];
    message.period = account.samples ? llround(account.weight * scale / account.samples) : 0;
    write_gzipped(&message, out);
}
