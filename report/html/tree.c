#include "report/html/tree.h"

#include "profile/call_tree.h"

enum {
    LINE_BITS = 24 // of a site's key; its address has the others
};

static uint32_t site_of(struct hp_page_tree *sites, const struct hp_profile *profile,
                        uint32_t function, struct hp_page_site site)
{
    uint64_t key =
        profile && sites->by_name
            ? hp_string_id(hp_intern(&sites->names, profile->functions.items[function].name))
            : function;
    site.function =
        HP_FIND_OR_PUSH(&sites->function_index, key, 0, sites->functions, {profile, function});
    return HP_FIND_OR_PUSH(&sites->site_index,
                           hp_pair(site.function, site.file ? hp_string_id(site.file) : 0),
                           site.address << LINE_BITS ^ site.line, sites->sites, site);
}

static uint32_t label_of_frame(void *context, const struct hp_location *location,
                               const struct hp_frame *frame)
{
    struct hp_page_tree *sites = context;
    if (!location)
        return site_of(sites, NULL, HP_CALL_TRUNCATED, (struct hp_page_site){0});
    uint32_t *known = &sites->of_frame[frame - sites->profile->frames.items];
    if (*known)
        return *known - 1;
    struct hp_page_site site = {0};
    if (!sites->by_name)
        site = (struct hp_page_site){0, frame->file, frame->line, .module = location->module};
    if (!sites->by_name && sites->details[frame->function] == HP_DETAIL_INSTRUCTIONS &&
        !(location->address >> (64 - LINE_BITS)))
        site.address = location->address;
    *known = site_of(sites, sites->profile, frame->function, site) + 1;
    return *known - 1;
}

uint32_t hp_page_tree_node(struct hp_page_tree *sites, const struct hp_profile *profile,
                           uint32_t stack)
{
    if (profile != sites->profile) {
        free(sites->of_frame);
        sites->of_frame = hp_alloc(profile->frames.count, sizeof(*sites->of_frame));
        sites->profile = profile;
        sites->tree.label = label_of_frame;
        sites->tree.context = sites;
    }
    return hp_stack_tree_add(&sites->tree, 0, profile, stack);
}

uint32_t hp_page_tree_missed_node(struct hp_page_tree *sites)
{
    return hp_stack_tree_child(&sites->tree, 0,
                               site_of(sites, NULL, HP_CALL_ROOT, (struct hp_page_site){0}));
}

struct function_row {
    struct hp_function function;
    const char *module, *kind;
};

static struct function_row describe(const struct hp_page_function *of)
{
    if (!of->profile)
        return (struct function_row){
            {.name = of->index == HP_CALL_TRUNCATED ? HP_TRUNCATED_NAME : HP_MISSED_NAME},
            .kind = "missing"};
    const struct hp_function *function = &of->profile->functions.items[of->index];
    const struct hp_module *module = &of->profile->modules.items[function->module];
    bool stands_in = module->gap == HP_GAP_CALLER_SKIPPED ||
                     (module->gap == HP_GAP_FRAMES_UNREAD && function->unnamed);
    return (struct function_row){*function, module->name,
                                 hp_profile_is_own_code(of->profile, of->index) ? "own"
                                 : stands_in                                    ? "missing"
                                 : module->kind == HP_MODULE_WAIT               ? "wait"
                                 : module->kind == HP_MODULE_KERNEL             ? "kernel"
                                                                                : "library"};
}

static void pack_functions(const struct hp_page_tree *sites, struct hp_packing *packing)
{
    HP_AUTO_VEC HP_VEC(struct function_row) rows = {0};
    HP_EACH (function, sites->functions) {
        struct function_row row = describe(function);
        HP_PUSH(rows, row);
        // A name and its signature compress well side by side.
        hp_packing_string(packing, row.function.name);
        hp_packing_string(packing, row.function.signature);
    }
#define TEXT(name, text) HP_PACK(packing, "functions", name, rows, hp_packing_string(packing, text))
    TEXT("name", row->function.name);
    TEXT("signature", row->function.signature);
    TEXT("file", row->function.file);
    TEXT("module", row->module);
    TEXT("kind", row->kind);
    HP_PACK(packing, "functions", "line", rows, row->function.line);
}

static uint32_t *number_in_preorder(const struct hp_stack_tree *tree)
{
    size_t count = tree->nodes.count;
    HP_AUTO_FREE uint32_t *sizes = hp_alloc(count, sizeof(*sizes)),
                          *taken = hp_alloc(count, sizeof(*taken));
    for (size_t i = count; i-- > 1;)
        sizes[tree->nodes.items[i].parent] += ++sizes[i];
    uint32_t *numbers = hp_alloc(count, sizeof(*numbers));
    for (size_t i = 1; i < count; i++) {
        uint32_t parent = tree->nodes.items[i].parent;
        numbers[i] = numbers[parent] + 1 + taken[parent];
        taken[parent] += sizes[i];
    }
    return numbers;
}

uint32_t *hp_page_tree_pack(const struct hp_page_tree *sites, struct hp_packing *packing)
{
    pack_functions(sites, packing);
    HP_PACK(packing, "sites", "function", sites->sites, row->function);
    HP_PACK(packing, "sites", "file", sites->sites, hp_packing_string(packing, row->file));
    HP_PACK(packing, "sites", "line", sites->sites, row->line);
    HP_PACK(packing, "sites", "address", sites->sites, row->address);

    uint32_t *numbers = number_in_preorder(&sites->tree);
    size_t count = sites->tree.nodes.count;
    HP_AUTO_VEC HP_VEC(struct hp_stack_tree_node) nodes = {hp_alloc(count, sizeof(*nodes.items)),
                                                           count, count};
    for (size_t i = 0; i < count; i++)
        nodes.items[numbers[i]] = sites->tree.nodes.items[i];
    // How far to climb from the node before, to find the parent.
    HP_PACK(packing, "nodes", "climb", nodes, row->depth ? row[-1].depth + 1 - row->depth : 0);
    HP_PACK(packing, "nodes", "site", nodes, row->label);
    return numbers;
}

void hp_page_tree_deinit(struct hp_page_tree *sites)
{
    free(sites->sites.items);
    free(sites->functions.items);
    hp_stack_tree_deinit(&sites->tree);
    free(sites->of_frame);
    hp_string_table_deinit(&sites->names);
    hp_map_deinit(&sites->function_index);
    hp_map_deinit(&sites->site_index);
}
