#include "profile/own_code.h"

#include "base/system_files.h"
#include "base/text.h"

bool hp_function_could_be_own(const struct hp_function *function)
{
    static const char *const prefixes[] = {
        "std::",   "__gnu_cxx::", "core::",   "alloc::", "<std::",
        "<core::", "<alloc::",    "runtime.", "["};
    for (size_t i = 0; i < HP_COUNT(prefixes); i++)
        if (hp_starts_with(function->name, prefixes[i]))
            return false;
    return !hp_equal(function->name, "_start") && !hp_ends_with(function->name, "@plt") &&
           !hp_is_standard_source(function->file);
}

static bool is_of_a_program(const struct hp_profile *profile, const struct hp_function *function)
{
    enum hp_module_kind kind = profile->modules.items[function->module].kind;
    return (kind == HP_MODULE_PROGRAM || (kind == HP_MODULE_JIT && !function->unnamed)) &&
           hp_function_could_be_own(function);
}

// In a module with source of the user's, code without any source is a library that was linked in.
// Where all code of a language is installed, that is the program which the user asks about.
void hp_profile_mark_own(struct hp_profile *profile)
{
    HP_AUTO_FREE bool *has_source = hp_alloc(profile->modules.count, sizeof(*has_source));
    bool has_own[HP_RUNTIME_COUNT] = {0};
    HP_EACH (function, profile->functions) {
        function->is_own =
            is_of_a_program(profile, function) && !hp_is_installed_source(function->file);
        has_source[function->module] |= function->is_own && *function->file;
        has_own[profile->modules.items[function->module].evidence.runtime] |= function->is_own;
    }
    HP_EACH (function, profile->functions) {
        const struct hp_module *module = &profile->modules.items[function->module];
        if (!has_own[HP_RUNTIME_PYTHON] && hp_is_in_python_package(module->path))
            function->is_own = hp_function_could_be_own(function);
        else if (!has_own[module->evidence.runtime])
            function->is_own = is_of_a_program(profile, function);
        else if (has_source[function->module] && !*function->file)
            function->is_own = false;
    }
}

static bool hides_callers(const struct hp_profile *profile, const struct hp_function *function)
{
    enum hp_name_gap gap = profile->modules.items[function->module].gap;
    return gap == HP_GAP_CALLER_SKIPPED || (gap == HP_GAP_FRAMES_UNREAD && function->unnamed);
}

struct hp_own_call *hp_own_calls(const struct hp_profile *profile)
{
    static const struct hp_own_call none = {HP_NO_FRAME, HP_NO_FRAME};
    struct hp_own_call *calls = hp_alloc(profile->stacks.count, sizeof(*calls));
    calls[HP_STACK_COMPLETE] = calls[HP_STACK_TRUNCATED] = none;
    for (size_t i = HP_STACK_ROOTS; i < profile->stacks.count; i++) {
        const struct hp_stack_node *node = &profile->stacks.items[i];
        const struct hp_location *location = &profile->locations.items[node->location];
        calls[i] = calls[node->parent];
        for (uint32_t frame = location->first_frame + location->frame_count;
             frame-- > location->first_frame;) {
            const struct hp_function *function =
                &profile->functions.items[profile->frames.items[frame].function];
            if (function->is_own)
                calls[i] = (struct hp_own_call){frame, HP_NO_FRAME};
            else if (hides_callers(profile, function))
                calls[i] = none;
            else if (calls[i].own != HP_NO_FRAME && calls[i].call == HP_NO_FRAME)
                calls[i].call = frame;
        }
    }
    return calls;
}

static int costliest_first(const void *left, const void *right)
{
    const struct hp_own_cost *a = left, *b = right;
    return a->weight != b->weight ? HP_ORDER(b->weight, a->weight)
                                  : HP_ORDER(a->function, b->function);
}

static uint64_t line_key(const struct hp_frame *frame)
{
    return hp_pair(hp_string_id(frame->file), frame->line);
}

hp_own_costs hp_own_costs_compute(const struct hp_selection *selection)
{
    const struct hp_profile *profile = selection->profile;
    const struct hp_frame *frames = profile->frames.items;
    size_t count = profile->functions.count;
    hp_own_costs costs = {hp_alloc(count, sizeof(*costs.items)), count, count};
    HP_AUTO_FREE struct hp_own_call *calls = hp_own_calls(profile);
    HP_SCOPED(hp_map_deinit) struct hp_map lines = {0};
    HP_EACH (sample, selection->samples) {
        struct hp_own_call call = calls[sample->stack];
        if (call.own == HP_NO_FRAME)
            continue;
        const struct hp_frame *frame = &frames[call.own];
        struct hp_own_cost *cost = &costs.items[frame->function];
        cost->weight += sample->weight;
        cost->self_weight += call.call == HP_NO_FRAME ? sample->weight : 0;
        double weight = hp_weights_add(&lines, frame->function, line_key(frame), sample->weight);
        if (weight > cost->line_weight)
            *cost = (struct hp_own_cost){frame->function, cost->weight, cost->self_weight,
                                         call.own,        weight,       .call = HP_NO_FRAME};
    }
    HP_SCOPED(hp_map_deinit) struct hp_map callees = {0};
    HP_EACH (sample, selection->samples) {
        struct hp_own_call call = calls[sample->stack];
        struct hp_own_cost *cost =
            call.call == HP_NO_FRAME ? NULL : &costs.items[frames[call.own].function];
        if (!cost || line_key(&frames[call.own]) != line_key(&frames[cost->frame]))
            continue;
        double weight =
            hp_weights_add(&callees, cost->function, frames[call.call].function, sample->weight);
        if (weight > cost->call_weight && 3 * weight >= cost->line_weight) {
            cost->call = call.call;
            cost->call_weight = weight;
        }
    }
    HP_KEEP(cost, costs, cost->weight > 0);
    HP_SORT(costs, costliest_first);
    return costs;
}
