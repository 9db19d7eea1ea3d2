#include "measure/import/perf_script.h"

#include <ctype.h>
#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "measure/import/named.h"
#include "measure/import/perf.h"
#include "measure/import/perf_script_line.h"
#include "sampler/import/text_lines.h"
#include "symbolize/demangle.h"

enum {
    MOST_FRAME_LINES = 1 << 16
};

// Its strings are the profile's.
struct frame {
    struct hp_named_frame named;
    const char *module;
    uint64_t address;
    bool is_inlined;
};

struct reader {
    struct hp_text_lines lines;
    struct hp_named named;
    bool has_times, has_modules, lacks_period;
    uint64_t lost;
    double idle_weight;
    struct hp_map periods; // by the name of an event, as the comments at the top give them

    // The sample that is being read.
    struct hp_named_sample sample;
    bool in_sample, is_idle;
    bool frame_is_headers; // it gives way to a call chain
    HP_VEC(struct frame) frames;
    HP_VEC(struct hp_named_frame) inlined;
    hp_index_vec locations;
};

static void reader_deinit(struct reader *reader)
{
    hp_text_lines_deinit(&reader->lines);
    hp_named_deinit(&reader->named);
    hp_map_deinit(&reader->periods);
    free(reader->frames.items);
    free(reader->inlined.items);
    free(reader->locations.items);
}

static bool is_timed_header(char *line)
{
    struct hp_script_header header;
    return hp_script_header_parse(line, true, &header) &&
           (header.has_tid || *header.event || header.period);
}

// A bare number, or one with a word after it, could be anything.
static bool is_plainly_frame(char *line)
{
    struct hp_script_frame frame;
    bool has_offset = strstr(line, "+0x"), is_stack = strchr(line, ';');
    size_t digits = strspn(line, "0123456789");
    return hp_script_frame_parse(line, &frame) &&
           (has_offset || *frame.module == '/' || *frame.module == '[' ||
            (*frame.symbol && !is_stack && !strchr(frame.symbol, ' ') && frame.address > 0xfff &&
             isblank(line[digits]) == 0 && (digits || frame.address >> 48)));
}

bool hp_perf_script_recognises(struct hp_cursor head)
{
    struct hp_line_tally headers = hp_text_lines_try(head, is_timed_header),
                         frames = hp_text_lines_try(head, is_plainly_frame);
    return headers.all && 4 * (headers.fitting + frames.fitting) > headers.all;
}

static const char *intern(struct reader *reader, const char *text)
{
    return hp_intern(&reader->named.profile->strings, text);
}

// Whether a stack that gets to this frame has lost no caller of note.
static bool is_root(const struct frame *frame, bool is_outermost)
{
    static const char *const roots[] = {"main",
                                        "_start",
                                        "__libc_start_main",
                                        "__libc_start_call_main",
                                        "start_thread",
                                        "clone",
                                        "clone3",
                                        "__clone",
                                        "__clone3",
                                        "_dl_start",
                                        "_dl_start_user",
                                        "runtime.goexit",
                                        "runtime.mstart",
                                        "runtime.mcall",
                                        "kthread",
                                        "cpu_startup_entry"};
    const char *name = frame->named.function;
    // Where libc is stripped, the functions that call main() and start a thread have no name.
    return hp_text_index(name, roots, HP_COUNT(roots)) < HP_COUNT(roots) ||
           (is_outermost && hp_is_stand_in(name) && strstr(frame->module, "/libc.so"));
}

static uint32_t module_of(struct reader *reader, const struct frame *frame)
{
    bool in_kernel = frame->address >> 63, is_reserved = *frame->named.function == '_';
    if (*frame->module && !(in_kernel && hp_equal(frame->module, "[unknown]"))) {
        uint32_t module = hp_named_module(&reader->named, frame->module, NULL);
        if (in_kernel && *frame->module == '[') // a loaded module, as [ext4]
            reader->named.profile->modules.items[module].kind = HP_MODULE_KERNEL;
        return module;
    }
    return hp_named_module_of_kind(&reader->named, in_kernel     ? HP_MODULE_KERNEL
                                                   : is_reserved ? HP_MODULE_LIBRARY
                                                                 : HP_MODULE_PROGRAM);
}

// An inlined call has no module, and comes before a frame with its address that has one.
static void add_locations(struct reader *reader)
{
    reader->locations.count = reader->inlined.count = 0;
    const struct frame *end = reader->frames.items + reader->frames.count;
    HP_EACH (frame, reader->frames) {
        HP_PUSH(reader->inlined, frame->named);
        if (frame->is_inlined && frame + 1 < end && frame[1].address == frame->address)
            continue;
        uint32_t location =
            hp_named_location(&reader->named, module_of(reader, frame), frame->address,
                              reader->inlined.items, reader->inlined.count);
        HP_PUSH(reader->locations, location);
        reader->inlined.count = 0;
    }
}

static struct hp_error *end_sample(struct reader *reader)
{
    if (!reader->in_sample)
        return NULL;
    reader->in_sample = false;
    // Where frame pointers end, the kernel goes on through whatever the register held.
    size_t *count = &reader->frames.count;
    while (*count > 1 && hp_equal(reader->frames.items[*count - 1].module, "[unknown]") &&
           hp_is_stand_in(reader->frames.items[*count - 1].named.function))
        --*count;
    struct hp_named_sample *sample = &reader->sample;
    sample->is_truncated = true;
    for (size_t i = *count; i-- && sample->is_truncated;)
        sample->is_truncated = !is_root(&reader->frames.items[i], i && i + 1 == *count);
    sample->locations = &reader->locations;
    if (*count)
        add_locations(reader);
    else
        reader->locations.count = 0;
    reader->idle_weight += reader->is_idle && !sample->event ? sample->weight : 0;
    return hp_named_add(&reader->named, *sample);
}

static void add_frame(struct reader *reader, const struct hp_script_frame *frame)
{
    if (reader->frame_is_headers)
        reader->frames.count = 0;
    reader->frame_is_headers = false;
    reader->has_modules |= *frame->module;
    // As in a recording, f.cold and f.isra.0 are f.
    bool has_suffix = strpbrk(frame->symbol, ".@") && !hp_ends_with(frame->symbol, "@plt") &&
                      !strchr(frame->symbol, ' ');
    const char *symbol = has_suffix
                             ? hp_demangle(&reader->named.profile->strings, frame->symbol).name
                             : intern(reader, frame->symbol);
    if (reader->frames.count < MOST_FRAME_LINES)
        HP_PUSH(reader->frames, {{.function = symbol},
                                 intern(reader, frame->module),
                                 frame->address,
                                 frame->is_inlined});
}

static bool is_clock(const char *event)
{
    return hp_starts_with(event, "cpu-clock") || hp_starts_with(event, "task-clock");
}

static struct hp_error *begin_sample(struct reader *reader, struct hp_script_header *header)
{
    static const char lost_lead[] = "PERF_RECORD_LOST lost ";
    HP_TRY(end_sample(reader));
    char *rest = hp_scan_blanks(header->rest);
    uint64_t lost;
    if (hp_starts_with(rest, lost_lead) && hp_scan_number(rest + strlen(lost_lead), &lost))
        reader->lost += HP_MIN(lost, UINT32_MAX);
    if (hp_starts_with(rest, "PERF_RECORD_") || hp_starts_with(header->event, "PERF_RECORD_"))
        return NULL;

    struct hp_named *named = &reader->named;
    uint32_t event = hp_named_event(named, *header->event ? header->event : HP_UNNAMED_EVENT);
    struct hp_event_totals *totals = &named->profile->events.items[event];
    uint64_t period = header->period ? header->period
                                     : hp_map_get(&reader->periods, hp_string_id(totals->name), 0);
    reader->lacks_period |= !period && is_clock(totals->name);
    totals->seconds_per_weight = is_clock(totals->name) && !reader->lacks_period ? 1e-9 : 0;
    reader->sample = (struct hp_named_sample){
        event,
        hp_named_thread(named, (struct hp_thread){header->pid, header->tid, .name = header->comm}),
        .count = 1, .weight = HP_MAX(period, 1), .time_ns = header->time_ns};
    reader->in_sample = true;
    reader->is_idle = header->has_tid && !header->tid;
    reader->frames.count = 0;
    struct hp_script_frame frame;
    if (hp_script_frame_parse(hp_script_frame_in(header->rest), &frame))
        add_frame(reader, &frame);
    reader->frame_is_headers = true;
    return NULL;
}

// `# event : name = cpu-clock, ..., { sample_period, sample_freq } = 999, ..., freq = 1, ...`
static void take_period(struct reader *reader, const char *line)
{
    static const char name_key[] = "name = ", value_key[] = "sample_freq } = ";
    const char *name = strstr(line, name_key), *digits = strstr(line, value_key);
    uint64_t value;
    if (!name || !digits || !hp_scan_number(digits + strlen(value_key), &value) || !value)
        return;
    HP_AUTO_FREE char *event =
        hp_strndup(name + strlen(name_key), strcspn(name + strlen(name_key), ","));
    if (strstr(line, ", freq = 1"))
        value = is_clock(event) ? HP_NS_PER_SECOND / value : 0;
    if (value)
        hp_map_put(&reader->periods, hp_string_id(intern(reader, event)), 0, value);
}

// What `perf script --header` tells.
static void take_comment(struct reader *reader, char *line)
{
    static const char *const labels[][2] = {{"hostname", "node"},
                                            {"hostname", "hostname"},
                                            {"os release", "kernel_version"},
                                            {"os release", "kernel"},
                                            {"arch", "arch"},
                                            {"cpudesc", "cpu"},
                                            {"perf version", "perf_version"},
                                            {"cmdline", "cmdline"}};
    char *colon = strchr(line, ':');
    if (!colon)
        return;
    *colon = '\0';
    const char *key = hp_trim(line + 1), *value = hp_trim(colon + 1);
    if (hp_equal(key, "event"))
        take_period(reader, value);
    for (size_t i = 0; i < HP_COUNT(labels); i++)
        if (hp_equal(key, labels[i][0]))
            hp_json_add_string(reader->named.run->labels, labels[i][1], value);
}

static struct hp_error *take_line(struct reader *reader)
{
    struct hp_text_lines *lines = &reader->lines;
    char *line = lines->text;
    struct hp_script_header header;
    struct hp_script_frame frame;
    struct hp_script_position position;
    if (lines->is_unended && reader->has_modules && !hp_ends_with(line, ")") &&
        !hp_script_position_parse(line, &position)) {
        reader->in_sample &= !lines->is_indented || reader->frame_is_headers;
        lines->was_cut = true; // and half a name would be a wrong one
        return NULL;
    }
    bool starts_sample = reader->has_times || (!lines->is_indented && *line != '#');
    if (starts_sample && hp_script_header_parse(line, reader->has_times, &header))
        return begin_sample(reader, &header);
    if (*line == '#') {
        take_comment(reader, line);
    } else if (reader->in_sample && hp_script_frame_parse(line, &frame)) {
        add_frame(reader, &frame);
    } else if (reader->in_sample && reader->frames.count &&
               hp_script_position_parse(line, &position)) {
        struct frame *last = &reader->frames.items[reader->frames.count - 1];
        last->named.file = intern(reader, position.file);
        last->named.line = position.line;
        last->is_inlined |= position.is_inlined;
    } else if (!hp_starts_with(line, "PERF_RECORD_")) {
        hp_text_lines_pass(lines);
    }
    return NULL;
}

// A process has the last name of its main thread.
static void name_processes(struct hp_profile *profile)
{
    HP_SCOPED(hp_map_deinit) struct hp_map leaders = {0};
    HP_EACH (thread, profile->threads)
        if (thread->pid == thread->tid)
            hp_map_put(&leaders, thread->pid, 0, thread - profile->threads.items + 1);
    HP_EACH (thread, profile->threads) {
        uint64_t leader = thread->pid == thread->tid ? 0 : hp_map_get(&leaders, thread->pid, 0);
        if (leader)
            thread->process_name = profile->threads.items[leader - 1].name;
    }
}

static struct hp_error *finish(struct reader *reader, struct hp_run **out)
{
    struct hp_profile *profile = reader->named.profile;
    double samples = 0, weight = 0;
    HP_EACH (sample, profile->samples) {
        samples += sample->event ? 0 : sample->count;
        weight += sample->event ? 0 : sample->weight;
    }
    if (!samples)
        return hp_error_hint(hp_error_create(HP_ERROR_CORRUPT, "it holds no whole sample"),
                             "print it with plain `perf script`");
    struct hp_event_totals *event = profile->events.items;
    event->lost_samples = reader->lost;
    event->lost_weight = weight / samples * reader->lost;
    name_processes(profile);
    hp_text_lines_warn(&reader->lines, &reader->named.run->notes);
    HP_TRY(hp_named_finish(&reader->named, out));
    struct hp_run *run = *out;
    run->cpu_seconds -= reader->idle_weight * event->seconds_per_weight;
    run->system_wide = reader->idle_weight > 0;
    run->rate_hz = event->seconds_per_weight ? lround(samples * HP_NS_PER_SECOND / weight) : 0;
    const char *modifiers = strrchr(event->name, ':');
    bool has_modifiers = modifiers && !modifiers[1 + strspn(modifiers + 1, "ukhpPGHIDSWeb")];
    bool has_user = has_modifiers && strchr(modifiers, 'u'),
         has_kernel = has_modifiers && strchr(modifiers, 'k');
    run->kernel_unseen_unknown = has_user && !has_kernel;
    hp_perf_warn_of_scope(run->kernel_unseen_unknown, has_kernel && !has_user,
                          event->seconds_per_weight ? reader->idle_weight / weight : 0,
                          &run->notes);
    return NULL;
}

struct hp_error *hp_perf_script_import(struct hp_infile *input, const char *name,
                                       struct hp_run **out)
{
    struct hp_cursor head;
    HP_TRY(hp_infile_peek(input, HP_INFILE_HEAD_BYTES, &head));
    HP_SCOPED(reader_deinit)
    struct reader reader = {.lines.input = input,
                            .named = hp_named_start(name),
                            .has_times = hp_text_lines_try(head, is_timed_header).fitting};
    for (;;) {
        HP_TRY(hp_text_lines_next(&reader.lines));
        if (!reader.lines.text)
            break;
        HP_TRY(take_line(&reader));
    }
    HP_TRY(end_sample(&reader));
    return finish(&reader, out);
}
