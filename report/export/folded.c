#include <inttypes.h>

#include "base/text.h"
#include "profile/call_tree.h"
#include "profile/stack_tree.h"
#include "report/export/stacks.h"

// A label is the id of a name.
struct names {
    const struct hp_profile *profile;
    struct hp_string_table strings;
    uint32_t *of_function; // plus one
};

// The format has no escapes, and Rust and Java names can hold its separator.
static uint32_t label_of_name(struct names *names, const char *name)
{
    HP_AUTO_FREE char *printable = hp_text_printable(*name ? name : "[unnamed]"),
                      *safe = hp_text_escape(printable, ";", ":");
    return hp_string_id(hp_intern(&names->strings, safe));
}

static uint32_t label_of_frame(void *context, const struct hp_location *location,
                               const struct hp_frame *frame)
{
    struct names *names = context;
    if (!location)
        return label_of_name(names, HP_TRUNCATED_NAME);
    uint32_t *known = &names->of_function[frame->function];
    if (!*known)
        *known = label_of_name(names, names->profile->functions.items[frame->function].name) + 1;
    return *known - 1;
}

static uint32_t root_of(struct hp_stack_tree *tree, const struct hp_thread *thread,
                        const struct hp_export_options *options)
{
    uint32_t root = 0;
    if (options->process_roots)
        root = hp_stack_tree_child(tree, root, label_of_name(tree->context, thread->process_name));
    if (options->thread_roots)
        root = hp_stack_tree_child(tree, root, label_of_name(tree->context, thread->name));
    return root;
}

void hp_folded_write(const struct hp_selection *selection, const hp_notes *notes,
                     struct hp_view *view)
{
    (void)notes;
    const struct hp_profile *profile = selection->profile;
    HP_AUTO_FREE uint32_t *of_function = hp_alloc(profile->functions.count, sizeof(*of_function));
    struct names names = {profile, .of_function = of_function};
    HP_SCOPED(hp_stack_tree_deinit) struct hp_stack_tree tree = {label_of_frame, .context = &names};
    HP_SCOPED(hp_map_deinit) struct hp_map sums = {0};
    bool of_waits = hp_selection_has_waits(selection);
    HP_EACH (sample, selection->samples) {
        uint32_t root = root_of(&tree, &profile->threads.items[sample->thread], &view->export);
        hp_weights_add(&sums, hp_stack_tree_add(&tree, root, profile, sample->stack), 0,
                       of_waits ? sample->weight : sample->count);
    }

    HP_AUTO_VEC hp_index_vec path = {0};
    for (uint32_t leaf = 1; leaf < tree.nodes.count; leaf++) {
        uint64_t known = hp_map_get(&sums, leaf, 0), amount = known - (known > 0);
        // Waits have lengths, which are given in microseconds.
        if (of_waits)
            amount = llround(amount * selection->account.seconds_per_weight * 1e6);
        if (!amount)
            continue;
        for (hp_stack_tree_path(&tree, leaf, &path); path.count;) {
            uint32_t label = tree.nodes.items[path.items[--path.count]].label;
            fputs(names.strings.by_id.items[label], view->out);
            fputc(path.count ? ';' : ' ', view->out);
        }
        fprintf(view->out, "%" PRIu64 "\n", amount);
    }
    hp_string_table_deinit(&names.strings);
}
