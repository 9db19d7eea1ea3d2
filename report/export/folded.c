#include "report/export/folded.h"

#include <inttypes.h>

#include "base/text.h"
#include "profile/call_tree.h"

// The format has no escapes, and Rust and Java names can hold its separator.
static char *frame_name(const char *name)
{
    HP_AUTO_FREE char *printable = hp_text_printable(name);
    return hp_text_escape(printable, ";", ":");
}

void hp_folded_write(const struct hp_selection *selection, FILE *out)
{
    const struct hp_profile *profile = selection->profile;
    HP_AUTO_VEC hp_call_tree tree = hp_call_tree_build(selection);
    size_t marker = profile->functions.count;
    HP_AUTO_FREE char **names = hp_alloc(marker + 1, sizeof(*names));
    HP_AUTO_VEC hp_index_vec path = {0};

    for (uint32_t leaf = 1; leaf < tree.count; leaf++) {
        // Waits have lengths, which are given in microseconds.
        uint64_t amount = hp_selection_has_waits(selection)
                              ? (uint64_t)llround(tree.items[leaf].self_weight *
                                                  selection->account.seconds_per_weight * 1e6)
                              : tree.items[leaf].self_samples;
        if (!amount)
            continue;
        for (uint32_t node = leaf; node; node = tree.items[node].parent)
            HP_PUSH(path, node);
        while (path.count) {
            const struct hp_call_node *node = &tree.items[path.items[--path.count]];
            char **name = &names[HP_MIN(node->function, marker)];
            if (!*name)
                *name = frame_name(hp_call_node_name(profile, node));
            fputs(*name, out);
            fputc(path.count ? ';' : ' ', out);
        }
        fprintf(out, "%" PRIu64 "\n", amount);
    }
    for (size_t i = 0; i <= marker; i++)
        free(names[i]);
}
