// https://www.speedscope.app/file-format-schema.json
#include "profile/call_tree.h"
#include "profile/stack_tree.h"
#include "profile/timed_samples.h"
#include "report/export/json_stream.h"
#include "report/export/stacks.h"

enum {
    LEAST_PAUSE_NS = 10000000
};

struct writer {
    const struct hp_selection *selection;
    FILE *out;
    bool is_time;
    double scale; // from a weight to nanoseconds, or to a count
    struct hp_stack_tree tree;
    hp_index_vec functions; // in order of first use; a label is an index here
    struct hp_map labels;
    hp_index_vec path;
    HP_VEC(struct sample {
        uint32_t node;
        double length;
    }) samples;
};

static uint32_t label_of_function(struct writer *writer, uint32_t function)
{
    return HP_FIND_OR_PUSH(&writer->labels, function, 0, writer->functions, function);
}

static uint32_t label_of_frame(void *writer, const struct hp_location *location,
                               const struct hp_frame *frame)
{
    return label_of_function(writer, location ? frame->function : HP_CALL_TRUNCATED);
}

static void add_sample(struct writer *writer, uint32_t node, double length)
{
    struct sample *last =
        writer->samples.count ? &writer->samples.items[writer->samples.count - 1] : NULL;
    if (last && last->node == node)
        last->length += length;
    else
        HP_PUSH(writer->samples, {node, length});
}

static void write_stack(struct writer *writer, uint32_t node)
{
    fputc('[', writer->out);
    for (hp_stack_tree_path(&writer->tree, node, &writer->path); writer->path.count;) {
        node = writer->path.items[--writer->path.count];
        fprintf(writer->out, writer->path.count ? "%u," : "%u",
                writer->tree.nodes.items[node].label);
    }
    fputc(']', writer->out);
}

// Of the samples that were added since the last one.
static void write_profile(struct writer *writer, const char *name)
{
    FILE *out = writer->out;
    double end = 0;
    HP_EACH (sample, writer->samples)
        end += round(sample->length);
    fputs("{\"type\":\"sampled\",", out);
    HP_JSON_WRITE_COLUMN(out, "samples", sample, writer->samples,
                         write_stack(writer, sample->node));
    HP_JSON_WRITE_COLUMN(out, "weights", sample, writer->samples,
                         fprintf(out, "%.0f", round(sample->length)));
    fprintf(out, "\"unit\":\"%s\",\"startValue\":0,\"endValue\":%.0f,\"name\":",
            writer->is_time ? "nanoseconds" : "none", end);
    hp_json_write_string(name, out);
    fputc('}', out);
    writer->samples.count = 0;
}

// Each sample lasts for its weight. An empty stack, which speedscope takes for idleness, keeps them
// near their times. Returns all the weight.
static double write_thread(struct writer *writer, const struct hp_timed_sample *first,
                           const struct hp_timed_sample *end)
{
    const struct hp_profile *profile = writer->selection->profile;
    const struct hp_thread *thread = &profile->threads.items[first->sample.thread];
    HP_AUTO_FREE char *name = hp_format("%s %u, thread %s %u", thread->process_name, thread->pid,
                                        thread->name, thread->tid);
    double at = 0, sum = 0, repeats = hp_run_repeat_count(writer->selection->run);
    for (const struct hp_timed_sample *timed = first; timed < end; timed++) {
        double length = timed->sample.weight * writer->scale, start = timed->start_ns / repeats;
        if (writer->is_time && start > at + LEAST_PAUSE_NS) {
            add_sample(writer, 0, start - at);
            at = start;
        }
        add_sample(writer, hp_stack_tree_add(&writer->tree, 0, profile, timed->sample.stack),
                   length);
        at += length;
        sum += length;
    }
    write_profile(writer, name);
    return sum;
}

static void write_frame(const struct hp_profile *profile, uint32_t index, FILE *out)
{
    const struct hp_function *function =
        index < profile->functions.count
            ? &profile->functions.items[index]
            : &(struct hp_function){.name = index == HP_CALL_TRUNCATED ? HP_TRUNCATED_NAME
                                                                       : HP_MISSED_NAME};
    fputs("{\"name\":", out);
    hp_json_write_string(function->name, out);
    if (function->file) {
        fputs(",\"file\":", out);
        hp_json_write_string(
            *function->file ? function->file : profile->modules.items[function->module].name, out);
    }
    fprintf(out, function->line ? ",\"line\":%u}" : "}", function->line);
}

void hp_speedscope_write(const struct hp_selection *selection, const hp_notes *notes,
                         struct hp_view *view)
{
    (void)notes;
    FILE *out = view->out;
    const struct hp_account *account = &selection->account;
    bool is_time = account->seconds_per_weight > 0;
    struct writer writer = {selection, out, is_time,
                            is_time ? account->seconds_per_weight * 1e9 : 1,
                            .tree = {label_of_frame, .context = &writer}};
    fputs("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
          "\"exporter\":\"hotprof@" HP_VERSION "\",\"name\":",
          out);
    hp_json_write_string(selection->run->command, out);
    fputs(",\"profiles\":[", out);

    HP_AUTO_VEC hp_timed_samples all = hp_timed_samples_of(selection);
    HP_KEEP(timed, all, timed->is_selected);
    size_t count = 0, busiest = 0;
    double most = 0;
    for (size_t first = 0, end = 0; first < all.count; first = end, count++) {
        while (end < all.count && all.items[end].sample.thread == all.items[first].sample.thread)
            end++;
        fputs(count ? "," : "", out);
        double sum = write_thread(&writer, all.items + first, all.items + end);
        busiest = sum > most ? count : busiest;
        most = fmax(most, sum);
    }
    // It belongs to no thread. A file also needs one profile.
    if (account->missed_weight > 0 || !count) {
        fputs(count ? "," : "", out);
        uint32_t node =
            hp_stack_tree_child(&writer.tree, 0, label_of_function(&writer, HP_CALL_ROOT));
        add_sample(&writer, node, account->missed_weight * writer.scale);
        write_profile(&writer, HP_MISSED_NAME);
    }

    fprintf(out, "],\"activeProfileIndex\":%zu,\"shared\":{\"frames\":[", busiest);
    HP_EACH (function, writer.functions) {
        fputs(function == writer.functions.items ? "" : ",", out);
        write_frame(selection->profile, *function, out);
    }
    fputs("]}}\n", out);
    hp_stack_tree_deinit(&writer.tree);
    hp_map_deinit(&writer.labels);
    free(writer.functions.items);
    free(writer.path.items);
    free(writer.samples.items);
}
