// A run's top-down values, for each kind of core that it ran on. They come from its top-down
// result, or for a run of topdown-profiler from its metrics.
#ifndef HP_REPORT_TOPDOWN_CORES_H
#define HP_REPORT_TOPDOWN_CORES_H

#include "profile/run.h"
#include "report/view.h"
#include "tma/analysis/breakdown.h"

// Never empty. The first is the kind of core on which the target ran longest.
typedef HP_VEC(struct hp_breakdown *) hp_cores;

hp_cores hp_cores_of(const struct hp_run *run);
hp_cores hp_cores_of_result(const struct hp_topdown *topdown);

// As hp_topdown_to_json(), with unreliable nodes marked.
cJSON *hp_result_add_json(const struct hp_topdown *topdown, cJSON *object);

void hp_cores_deinit(hp_cores *cores);

// Whether any node of the tree was measured.
bool hp_run_has_topdown(const struct hp_run *run);

// Fails, saying what would measure them, unless the run has top-down values.
HP_MUST_USE struct hp_error *hp_run_require_topdown(const struct hp_run *run);

// Adds "unreliable" if the value of the node, which may be NULL, cannot be right.
void hp_node_add_doubt(const struct hp_node *node, cJSON *row);

// Adds a note for each such node, with `lead` before it.
void hp_cores_warn(const hp_cores *cores, const char *lead, hp_notes *notes);

// The PMU of `core` if there are several; else "".
static inline const char *hp_core_name(const hp_cores *cores, const struct hp_breakdown *core)
{
    return cores->count > 1 ? core->core : "";
}

// How much a row of a tree matters: the top two levels most, and metrics outside it least.
struct hp_branch hp_node_branch(int level, double value);

// The nodes down to `depth`, or with 0 all, that the view has room for. The caller frees `items`.
hp_nodes hp_nodes_shown(const struct hp_breakdown *core, int depth, struct hp_view *view);

#endif
