// Version 54 of the processed format, in which each thread has its own tables. The Firefox Profiler
// upgrades every version that it has had.
#include "profile/call_tree.h"
#include "profile/stack_tree.h"
#include "profile/timed_samples.h"
#include "report/export/json_stream.h"
#include "report/export/stacks.h"

// As CATEGORIES has them.
enum category {
    MISSING,
    OWN,
    LIBRARY,
    KERNEL,
    WAIT
};

#define CATEGORY(name, colour)                                                                     \
    "{\"name\":\"" name "\",\"color\":\"" colour "\",\"subcategories\":[\"Other\"]}"
static const char *const categories[] = {CATEGORY("Other", "grey"), CATEGORY("Own code", "orange"),
                                         CATEGORY("Libraries", "yellow"),
                                         CATEGORY("Kernel", "green"), CATEGORY("Waiting", "blue")};

enum {
    // A moment is dealt out over its ticks in at most this many samples.
    MOST_SLICES = 256,
    WAIT_SLICE_NS = 1000000
};

struct tables {
    const struct hp_profile *profile;
    struct hp_string_table strings;
    hp_index_vec resources; // the strings that name modules
    HP_VEC(struct function {
        uint32_t name;
        int file, resource; // or -1
        uint32_t line;
        enum category category;
    }) functions;
    HP_VEC(struct frame { uint32_t function, line; }) frames;
    HP_VEC(struct sample {
        uint32_t node;
        double time_ms, weight, cpu_us;
    }) samples;
    HP_VEC(struct marker {
        uint32_t name;
        double start_ms, end_ms;
    }) markers;
    struct hp_map resource_index, function_index, frame_index;
    struct hp_stack_tree tree;
};

static void tables_deinit(struct tables *tables)
{
    hp_string_table_deinit(&tables->strings);
    free(tables->resources.items);
    free(tables->functions.items);
    free(tables->frames.items);
    free(tables->samples.items);
    free(tables->markers.items);
    hp_map_deinit(&tables->resource_index);
    hp_map_deinit(&tables->function_index);
    hp_map_deinit(&tables->frame_index);
    hp_stack_tree_deinit(&tables->tree);
}

static uint32_t string(struct tables *tables, const char *text)
{
    return hp_string_id(hp_intern(&tables->strings, text));
}

static struct function describe(struct tables *tables, uint32_t index)
{
    const struct hp_profile *profile = tables->profile;
    if (index >= profile->functions.count)
        return (struct function){
            string(tables, index == HP_CALL_TRUNCATED ? HP_TRUNCATED_NAME : HP_MISSED_NAME), -1, -1,
            .category = MISSING};
    const struct hp_function *function = &profile->functions.items[index];
    const struct hp_module *module = &profile->modules.items[function->module];
    uint32_t resource = HP_FIND_OR_PUSH(&tables->resource_index, function->module, 0,
                                        tables->resources, string(tables, module->name));
    return (struct function){string(tables, function->name),
                             *function->file ? (int)string(tables, function->file) : -1, resource,
                             function->line,
                             module->kind == HP_MODULE_WAIT           ? WAIT
                             : module->kind == HP_MODULE_KERNEL       ? KERNEL
                             : hp_profile_is_own_code(profile, index) ? OWN
                                                                      : LIBRARY};
}

static uint32_t frame_of(struct tables *tables, uint32_t function, uint32_t line)
{
    uint32_t row = HP_FIND_OR_PUSH(&tables->function_index, function, 0, tables->functions,
                                   describe(tables, function));
    return HP_FIND_OR_PUSH(&tables->frame_index, row, line, tables->frames, {row, line});
}

// The format has one file for a function, so a line of another file is left out.
static uint32_t label_of_frame(void *context, const struct hp_location *location,
                               const struct hp_frame *frame)
{
    struct tables *tables = context;
    if (!location)
        return frame_of(tables, HP_CALL_TRUNCATED, 0);
    bool is_in_file = frame->file == tables->profile->functions.items[frame->function].file;
    return frame_of(tables, frame->function, is_in_file ? frame->line : 0);
}

// Milliseconds, or the event's count.
static double amount(const struct hp_selection *selection, double weight)
{
    double seconds_per_weight = selection->account.seconds_per_weight;
    return seconds_per_weight > 0 ? weight * seconds_per_weight * 1e3 : weight;
}

static void add_moment(struct tables *tables, const struct hp_selection *selection,
                       const struct hp_timed_sample *timed)
{
    uint64_t wanted = timed->is_wait     ? (uint64_t)timed->length_ns / WAIT_SLICE_NS
                      : timed->length_ns ? timed->sample.count
                                         : 1;
    size_t slices = HP_MAX(HP_MIN(wanted, MOST_SLICES), 1);
    uint32_t node = hp_stack_tree_add(&tables->tree, 0, tables->profile, timed->sample.stack);
    double weight = amount(selection, timed->sample.weight) / slices;
    for (size_t i = 0; i < slices; i++) {
        // Without times, samples stand side by side.
        double time_ms = timed->length_ns
                             ? (timed->start_ns + (double)timed->length_ns * i / slices) / 1e6
                             : tables->samples.count;
        HP_PUSH(tables->samples, {node, time_ms, weight, timed->is_wait ? 0 : weight * 1e3});
    }
}

static int earliest_first(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return a->time_ms != b->time_ms ? HP_ORDER(a->time_ms, b->time_ms) : HP_ORDER(a->node, b->node);
}

// Spans that mix states are too short to show.
static void add_markers(struct tables *tables, const struct hp_thread_use *thread,
                        struct hp_stretch stretch)
{
    HP_EACH (span, thread->spans) {
        int64_t start_ns = HP_MAX(span->start_ns, stretch.from_ns),
                length_ns = hp_stretch_overlap_ns(stretch, span->start_ns,
                                                  span->start_ns + span->length_ns);
        if (length_ns && !span->run_ns && !span->blocked_ns != !span->preempted_ns)
            HP_PUSH(tables->markers, {string(tables, span->blocked_ns ? "Blocked" : "Runnable"),
                                      start_ns / 1e6, (start_ns + length_ns) / 1e6});
    }
}

#define COLUMN(key, rows, ...) HP_JSON_WRITE_COLUMN(out, key, row, rows, fprintf(out, __VA_ARGS__))

static void write_optional(int value, int least, FILE *out)
{
    fprintf(out, value >= least ? "%d" : "null", value);
}

static void write_code(const struct tables *tables, FILE *out)
{
    fputs("\"frameTable\":{", out);
    COLUMN("func", tables->frames, "%u", row->function);
    COLUMN("category", tables->frames, "%d", tables->functions.items[row->function].category);
    HP_JSON_WRITE_COLUMN(out, "line", row, tables->frames, write_optional(row->line, 1, out));
    COLUMN("subcategory", tables->frames, "0");
    COLUMN("address", tables->frames, "-1");
    COLUMN("inlineDepth", tables->frames, "0");
    COLUMN("nativeSymbol", tables->frames, "null");
    COLUMN("innerWindowID", tables->frames, "0");
    COLUMN("column", tables->frames, "null");
    fprintf(out, "\"length\":%zu},\"funcTable\":{", tables->frames.count);
    COLUMN("name", tables->functions, "%u", row->name);
    COLUMN("resource", tables->functions, "%d", row->resource);
    HP_JSON_WRITE_COLUMN(out, "fileName", row, tables->functions,
                         write_optional(row->file, 0, out));
    HP_JSON_WRITE_COLUMN(out, "lineNumber", row, tables->functions,
                         write_optional(row->line, 1, out));
    COLUMN("columnNumber", tables->functions, "null");
    COLUMN("isJS", tables->functions, "false");
    COLUMN("relevantForJS", tables->functions, "false");
    fprintf(out, "\"length\":%zu},\"resourceTable\":{", tables->functions.count);
    COLUMN("name", tables->resources, "%u", *row);
    COLUMN("lib", tables->resources, "null");
    COLUMN("host", tables->resources, "null");
    COLUMN("type", tables->resources, "0");
    fprintf(out,
            "\"length\":%zu},\"nativeSymbols\":{\"libIndex\":[],\"address\":[],\"name\":[],"
            "\"functionSize\":[],\"length\":0},",
            tables->resources.count);
}

// Its stacks have no root, so each is its node less one.
static void write_samples(const struct tables *tables, bool is_time, FILE *out)
{
    struct {
        const struct hp_stack_tree_node *items;
        size_t count;
    } stacks = {tables->tree.nodes.items + 1, tables->tree.nodes.count - 1};
    fputs("\"stackTable\":{", out);
    COLUMN("frame", stacks, "%u", row->label);
    HP_JSON_WRITE_COLUMN(out, "prefix", row, stacks, write_optional((int)row->parent - 1, 0, out));
    fprintf(out, "\"length\":%zu},\"samples\":{", stacks.count);
    COLUMN("stack", tables->samples, "%u", row->node - 1);
    COLUMN("time", tables->samples, "%.12g", row->time_ms);
    COLUMN("weight", tables->samples, "%.12g", row->weight);
    if (is_time)
        COLUMN("threadCPUDelta", tables->samples, "%.0f", row->cpu_us);
    fprintf(out, "\"weightType\":\"%s\",\"length\":%zu},\"markers\":{",
            is_time ? "tracing-ms" : "samples", tables->samples.count);
    COLUMN("name", tables->markers, "%u", row->name);
    COLUMN("startTime", tables->markers, "%.12g", row->start_ms);
    COLUMN("endTime", tables->markers, "%.12g", row->end_ms);
    COLUMN("phase", tables->markers, "1"); // an interval
    COLUMN("category", tables->markers, "%d", WAIT);
    COLUMN("data", tables->markers, "{\"type\":\"Wait\"}");
    fprintf(out, "\"length\":%zu},", tables->markers.count);
}

static void write_thread(const struct tables *tables, const struct hp_selection *selection,
                         const struct hp_thread *thread, FILE *out)
{
    fputs("{\"name\":", out);
    hp_json_write_string(thread->name, out);
    fputs(",\"processName\":", out);
    hp_json_write_string(thread->process_name, out);
    fprintf(out, ",\"pid\":\"%u\",\"tid\":%u,\"isMainThread\":%s,", thread->pid, thread->tid,
            thread->pid == thread->tid ? "true" : "false");
    write_code(tables, out);
    write_samples(tables, selection->account.seconds_per_weight > 0, out);
    HP_JSON_WRITE_COLUMN(out, "stringArray", text, tables->strings.by_id,
                         hp_json_write_string(*text, out));
    fputs("\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":null,"
          "\"registerTime\":0,\"unregisterTime\":null,\"pausedRanges\":[],"
          "\"showMarkersInTimeline\":true}",
          out);
}

static void write_meta(const struct hp_selection *selection, const hp_notes *notes,
                       struct hp_view *view)
{
    FILE *out = view->out;
    const struct hp_run *run = selection->run;
    fputs("\"meta\":{\"product\":", out);
    hp_json_write_string(run->command, out);
    fputs(",\"categories\":[", out);
    for (size_t i = 0; i < HP_COUNT(categories); i++)
        fprintf(out, "%s%s", i ? "," : "", categories[i]);
    fprintf(out,
            "],\"interval\":%.6g,\"startTime\":%.3f,\"processType\":0,\"stackwalk\":1,"
            "\"version\":24,\"preprocessedProfileVersion\":54,\"symbolicated\":true,"
            "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true,"
            "\"importedFrom\":\"hotprof\",\"markerSchema\":[{\"name\":\"Wait\",\"data\":[],"
            "\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"]}],"
            "\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"µs\"},"
            "\"extra\":[{\"label\":\"hotprof\",\"entries\":["
            "{\"label\":\"Event\",\"format\":\"string\",\"value\":",
            run->rate_hz ? 1e3 / run->rate_hz : 1, run->started_ns / 1e6);
    hp_json_write_string(selection->event->name, out);
    HP_EACH (note, *notes) {
        HP_AUTO_FREE char *sentence = hp_note_describe(note, &view->wording);
        fputs("},{\"label\":\"Warning\",\"format\":\"string\",\"value\":", out);
        hp_json_write_string(sentence, out);
    }
    fputs("}]}]}", out);
}

void hp_firefox_write(const struct hp_selection *selection, const hp_notes *notes,
                      struct hp_view *view)
{
    FILE *out = view->out;
    const struct hp_run *run = selection->run;
    fputc('{', out);
    write_meta(selection, notes, view);
    fputs(",\"libs\":[],\"threads\":[", out);
    HP_SCOPED(hp_map_deinit) struct hp_map uses = {0};
    for (size_t i = run->utilisation ? run->utilisation->threads.count : 0; i--;)
        hp_map_put(&uses, run->utilisation->threads.items[i].tid, 0, i + 1);

    HP_AUTO_VEC hp_timed_samples all = hp_timed_samples_of(selection);
    HP_KEEP(timed, all, timed->is_selected);
    for (size_t i = 0; i < all.count;) {
        uint32_t index = all.items[i].sample.thread;
        const struct hp_thread *thread = &run->profile->threads.items[index];
        fputs(i ? "," : "", out);
        HP_SCOPED(tables_deinit)
        struct tables tables = {run->profile, .tree = {label_of_frame, .context = &tables}};
        for (; i < all.count && all.items[i].sample.thread == index; i++)
            add_moment(&tables, selection, &all.items[i]);
        HP_SORT(tables.samples, earliest_first);
        uint64_t use = hp_map_get(&uses, thread->tid, 0);
        if (use && run->utilisation && index < hp_run_thread_end(run, 0))
            add_markers(&tables, &run->utilisation->threads.items[use - 1],
                        selection->choice.stretch);
        write_thread(&tables, selection, thread, out);
    }
    // It belongs to no thread. A file also needs one thread.
    if (selection->account.missed_weight > 0 || !all.count) {
        HP_SCOPED(tables_deinit) struct tables tables = {.profile = run->profile};
        uint32_t node = hp_stack_tree_child(&tables.tree, 0, frame_of(&tables, HP_CALL_ROOT, 0));
        HP_PUSH(tables.samples, {node, selection->choice.stretch.from_ns / 1e6,
                                 .weight = amount(selection, selection->account.missed_weight)});
        fputs(all.count ? "," : "", out);
        write_thread(&tables, selection,
                     &(struct hp_thread){0, 0, HP_MISSED_NAME, .process_name = HP_MISSED_NAME},
                     out);
    }
    fputs("]}\n", out);
}
