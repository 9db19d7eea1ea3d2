// https://www.speedscope.app/file-format-schema.json
#include <inttypes.h>

#include "profile/call_tree.h"
#include "profile/stack_tree.h"
#include "profile/timed_samples.h"
#include "report/export/json_stream.h"
#include "report/export/stacks.h"

struct writer {
    const struct hp_selection *selection;
    FILE *out;
    bool is_time;
    double scale; // from a weight to nanoseconds, or to a count
    struct hp_stack_tree tree;
    hp_index_vec functions; // in order of first use; a label is an index here
    struct hp_map labels;
    hp_index_vec path;
    size_t events; // of this profile so far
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

static void write_event(struct writer *writer, char type, uint32_t node, double at)
{
    fprintf(writer->out, "%s{\"type\":\"%c\",\"frame\":%u,\"at\":%.0f}",
            writer->events++ ? "," : "", type, writer->tree.nodes.items[node].label, at);
}

// Closes the frames that only `from` has, and opens those that only `to` has.
static void move(struct writer *writer, uint32_t from, uint32_t to, double at)
{
    const struct hp_stack_tree_node *nodes = writer->tree.nodes.items;
    while (from != to) {
        if (nodes[from].depth >= nodes[to].depth) {
            write_event(writer, 'C', from, at);
            from = nodes[from].parent;
        } else {
            HP_PUSH(writer->path, to);
            to = nodes[to].parent;
        }
    }
    while (writer->path.count)
        write_event(writer, 'O', writer->path.items[--writer->path.count], at);
}

static void begin_profile(struct writer *writer, const char *name)
{
    fputs("{\"type\":\"evented\",\"name\":", writer->out);
    hp_json_write_string(name, writer->out);
    fprintf(writer->out, ",\"unit\":\"%s\",\"startValue\":0,\"events\":[",
            writer->is_time ? "nanoseconds" : "none");
    writer->events = 0;
}

static void end_profile(struct writer *writer, uint32_t open, double at)
{
    move(writer, open, 0, at);
    fprintf(writer->out, "],\"endValue\":%.0f}", at);
}

// Each sample lasts for its weight, and follows the last one unless the thread paused between them.
// Returns all the weight.
static double write_thread(struct writer *writer, const struct hp_timed_sample *first,
                           const struct hp_timed_sample *end)
{
    const struct hp_profile *profile = writer->selection->profile;
    const struct hp_thread *thread = &profile->threads.items[first->sample.thread];
    HP_AUTO_FREE char *name = hp_format("%s %u, thread %s %u", thread->process_name, thread->pid,
                                        thread->name, thread->tid);
    begin_profile(writer, name);
    double at = 0, sum = 0, repeats = hp_run_repeat_count(writer->selection->run);
    uint32_t open = 0;
    for (const struct hp_timed_sample *timed = first; timed < end; timed++) {
        double length = timed->sample.weight * writer->scale, start = timed->start_ns / repeats;
        if (writer->is_time && (timed == first || start > at + length)) {
            move(writer, open, 0, at);
            open = 0;
            at = start;
        }
        uint32_t node = hp_stack_tree_add(&writer->tree, 0, profile, timed->sample.stack);
        move(writer, open, node, at);
        open = node;
        at += length;
        sum += length;
    }
    end_profile(writer, open, at);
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
        begin_profile(&writer, HP_MISSED_NAME);
        uint32_t node =
            hp_stack_tree_child(&writer.tree, 0, label_of_function(&writer, HP_CALL_ROOT));
        move(&writer, 0, node, 0);
        end_profile(&writer, node, account->missed_weight * writer.scale);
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
}
