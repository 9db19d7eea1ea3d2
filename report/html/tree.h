// The page's one call tree. Its nodes are sites: a function at a line, and in hot code at an
// address.
#ifndef HP_REPORT_HTML_TREE_H
#define HP_REPORT_HTML_TREE_H

#include "profile/stack_tree.h"
#include "report/html/packing.h"

// How much of a function the page holds.
enum hp_detail {
    HP_DETAIL_FIGURES,
    HP_DETAIL_SOURCE,
    HP_DETAIL_INSTRUCTIONS
};

struct hp_page_site {
    uint32_t function; // of the page
    const char *file;  // the profile's, or NULL
    uint32_t line, module;
    uint64_t address; // 0 unless the page holds the function's instructions
};

struct hp_page_tree {
    // For two runs, which have only names in common: a site is then a whole function.
    bool by_name;
    const enum hp_detail *details; // by function of the profile; NULL if `by_name`
    HP_VEC(struct hp_page_site) sites;
    HP_VEC(struct hp_page_function {
        const struct hp_profile *profile; // NULL for what stands in for missing frames
        uint32_t index;
    }) functions;
    struct hp_stack_tree tree;

    // The rest is private.
    const struct hp_profile *profile;
    uint32_t *of_frame; // its sites, plus one
    struct hp_string_table names;
    struct hp_map function_index, site_index;
};

uint32_t hp_page_tree_node(struct hp_page_tree *sites, const struct hp_profile *profile,
                           uint32_t stack);

// The node of the time that is in no sample.
uint32_t hp_page_tree_missed_node(struct hp_page_tree *sites);

// Packs the tables "functions", "sites" and "nodes". Returns each node's number in the page, which
// is its place in pre-order. The caller frees it.
HP_NEVER_NULL uint32_t *hp_page_tree_pack(const struct hp_page_tree *sites,
                                          struct hp_packing *packing);

void hp_page_tree_deinit(struct hp_page_tree *sites);

#endif
