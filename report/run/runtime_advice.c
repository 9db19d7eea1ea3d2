#include "report/run/runtime_advice.h"

#include "report/run/code_advice.h"

struct hp_doubts hp_doubts_of(const struct hp_selection *selection)
{
    const struct hp_profile *profile = selection->profile;
    struct hp_doubts doubts = {0};
    bool has_any = false;
    HP_EACH (location, profile->locations) {
        if (!location->doubt)
            continue;
        has_any = true;
        doubts.stand_in[location->doubt] =
            profile->functions.items[profile->frames.items[location->first_frame].function].name;
    }
    if (!has_any)
        return doubts;
    HP_AUTO_FREE uint8_t *gravest = hp_alloc(profile->stacks.count, sizeof(*gravest));
    for (size_t i = HP_STACK_ROOTS; i < profile->stacks.count; i++) {
        const struct hp_stack_node *node = &profile->stacks.items[i];
        gravest[i] = HP_MAX(gravest[node->parent], profile->locations.items[node->location].doubt);
    }
    HP_EACH (sample, selection->samples)
        doubts.pct[gravest[sample->stack]] += hp_account_pct(&selection->account, sample->weight);
    for (int doubt = HP_DOUBT_TORN; doubt < HP_DOUBT_COUNT; doubt++)
        doubts.unread_pct += doubts.pct[doubt];
    return doubts;
}

void hp_warn_of_doubts(const struct hp_selection *selection, hp_notes *notes)
{
    struct hp_doubts doubts = hp_doubts_of(selection);
    const double *pct = doubts.pct;
    if (pct[HP_DOUBT_UNKNOWN_BUILD] >= HP_NOTABLE_CODE_PCT)
        hp_fix(hp_warn(notes, HP_NOTE_RUNTIME_UNKNOWN,
                       "%.0f%% is under %s, a build whose layout hotprof does not know, so only "
                       "its native code is shown.",
                       pct[HP_DOUBT_UNKNOWN_BUILD], doubts.stand_in[HP_DOUBT_UNKNOWN_BUILD]),
               "use a released version that hotprof's page on languages lists");
    if (pct[HP_DOUBT_DENIED] >= HP_NOTABLE_CODE_PCT)
        hp_fix(hp_warn(notes, HP_NOTE_FRAMES_UNREAD,
                       "%.0f%% lacks the program's own functions: its memory may not be read.",
                       pct[HP_DOUBT_DENIED]),
               "have hotprof launch it, or run as root or with CAP_SYS_PTRACE");
    if (pct[HP_DOUBT_TORN] >= HP_NOTABLE_CODE_PCT)
        hp_fix(hp_warn(notes, HP_NOTE_FRAMES_UNREAD,
                       "%.0f%% lacks frames that were gone when the runtime's memory was read, so "
                       "some totals show too little.",
                       pct[HP_DOUBT_TORN]),
               "measure for longer, so that more of the calls are seen");
    if (pct[HP_DOUBT_INFERRED] >= HP_NOTABLE_CODE_PCT)
        hp_warn(notes, HP_NOTE_CALLERS_INFERRED,
                "%.0f%% has callers that were inferred from other moments. The running function "
                "is the sampled one, but its callers' totals are estimates.",
                pct[HP_DOUBT_INFERRED]);
}
