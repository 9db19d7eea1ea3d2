// A model's formulas as they stand on one machine: which branch of a condition applies, where a
// fallback steps in, and so which events each term needs.
#ifndef HP_TMA_BINDING_H
#define HP_TMA_BINDING_H

#include "tma/definitions.h"

struct hp_tma_circumstances {
    bool smt;
    // Why the event cannot be counted, in words that follow its name; or NULL. The text must
    // outlive the binding. It is asked only about events that are needed, and once.
    const char *(*obstacle)(void *context, const struct hp_tma_event *event);
    void *context;
};

// An event or a latency that is not to be had. `name` is NULL if there is none.
struct hp_tma_lack {
    const char *name, *obstacle;
};

struct hp_tma_bound_term {
    const struct hp_tma_term *term; // what it comes down to
    // Set if that is a reference to a node, whose value does not depend on who asks for it, and
    // whose events are therefore not in `events`.
    const struct hp_tma_symbol *node;
    struct hp_tma_set events;
    struct hp_tma_lack missing;  // what keeps it from having a value
    struct hp_tma_lack replaced; // what a fallback stands in for
};

struct hp_tma_binding {
    const struct hp_tma_definitions *definitions;
    struct hp_tma_circumstances circumstances;
    struct hp_tma_bound_term *terms;
    struct hp_tma_set asked;
    const char *obstacles[HP_TMA_MOST_EVENTS];
};

// The model must outlive the binding.
HP_NEVER_NULL struct hp_tma_binding *
hp_tma_binding_create(const struct hp_tma_model *model, struct hp_tma_circumstances circumstances);
void hp_tma_binding_destroy(struct hp_tma_binding *binding);
HP_DEFINE_CLEANUP(hp_tma_binding, hp_tma_binding_destroy)

// Terms are bound when they are first asked for.
const struct hp_tma_bound_term *hp_tma_bind(struct hp_tma_binding *binding, unsigned index);

// The term of a metric's formula.
unsigned hp_tma_binding_formula(const struct hp_tma_binding *binding,
                                const struct hp_tma_metric *metric);

#endif
